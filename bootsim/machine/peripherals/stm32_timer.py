"""An STM32's timer (RM0090, "General-purpose timers"): the count, the update flag and the compare flags.

Left out: capture, slave modes, external clocks, DMA and the repetition counter. A new prescaler holds at once, and
centre-aligned modes count up.
"""

from bootsim.machine.peripherals.counter import Counter

_UPDATE, _COMPARES = 0x01, 0x1E  # bits of SR, DIER and EGR alike
_CHANNELS = range(1, 5)


class Timer(Counter):
    def rate(self) -> tuple[int, int] | None:
        if not self.get("CR1.CEN") or self.lap() == 1 or not self._runs_free() or self.stopped_clock():
            return None
        return 1, (self.get("PSC") & 0xFFFF) + 1 << self._bus_halvings()

    def _runs_free(self) -> bool:
        return not (self.get("SMCR.SMS") or self.get("SMCR.SMS3") or self.get("SMCR.ECE"))

    def _bus_halvings(self) -> int:
        """Timers run at twice the clock of a divided APB, whose prescaler halves from the value 4 on."""
        clock = self.settings.get("clock", "")
        prescaler = self.bus.names.find("RCC.CFGR.PPRE2") if "APB2" in clock else None
        prescaler = prescaler or self.bus.names.find("RCC.CFGR.PPRE1")
        return max(self.bus.get(prescaler) - 4, 0) if prescaler else 0

    def _narrow(self, name: str) -> int:
        return int(self.get(name) % (1 << self.settings["counter_bits"]))

    def lap(self) -> int:
        return self._narrow("ARR") + 1

    def _counts_down(self) -> bool:
        return bool(self.get("CR1.DIR") and not self.get("CR1.CMS"))

    def _distances(self) -> dict[int, int]:
        """Ticks until each flag is next set."""
        lap, down = self.lap(), self._counts_down()
        count = self._narrow("CNT")
        end = lap if count < lap else 1 << self.settings["counter_bits"]
        update = count + 1 if down else end - count
        distances = {} if self.get("CR1.UDIS") else {_UPDATE: update}
        for channel in _CHANNELS:
            if not self._captures(channel):
                match = self._narrow(f"CCR{channel}")
                ahead = count - match if down else match - count
                distances[1 << channel] = update if match >= lap else (ahead - 1) % lap + 1
        return distances

    def _captures(self, channel: int) -> bool:
        return bool(self.get(f"CCMR{(channel + 1) // 2}") >> (channel - 1) % 2 * 8 & 3)

    def interrupts_ahead(self) -> list[int]:
        awaited = self.get("DIER") & ~self.get("SR")
        return [ticks for flag, ticks in self._distances().items() if flag & awaited] if awaited else []

    def count(self, ticks: int) -> None:
        distances = self._distances()
        if self.get("CR1.OPM") and ticks >= distances.get(_UPDATE, ticks + 1):
            ticks = distances[_UPDATE]
            self.put("CR1.CEN", 0)
        self.put("SR", self.get("SR") | sum(flag for flag, distance in distances.items() if distance <= ticks))
        count, lap, full = self._narrow("CNT"), self.lap(), 1 << self.settings["counter_bits"]
        moved = count - ticks if self._counts_down() else count + ticks
        if count < lap or moved < 0:
            self.put("CNT", moved % lap)
        else:  # beyond ARR, the count runs on to the end of its range
            self.put("CNT", moved if moved < full else (moved - full) % lap)

    def written(self, address: int, value: int) -> None:
        if not self.is_at(address, "EGR"):
            return
        if value & _UPDATE:
            self.put("CNT", self.lap() - 1 if self._counts_down() else 0)
            self.restart_prescaler()
        silent = self.get("CR1.URS") or self.get("CR1.UDIS")
        self.put("SR", self.get("SR") | value & (_COMPARES if silent else _COMPARES | _UPDATE))

    def shows_time(self, address: int) -> bool:
        return self.is_at(address, "CNT", "SR") or (self.is_at(address, "CR1") and bool(self.get("CR1.OPM")))

    def asserted_irqs(self) -> set[int]:
        active = self.get("SR") & self.get("DIER")
        lines = ((_UPDATE, self.irq), (_COMPARES, self.settings.get("compare_irq", self.irq)))
        return {irq for flags, irq in lines if active & flags and irq is not None}

    def _is_complete(self) -> bool:
        return self._runs_free() and not any(map(self._captures, _CHANNELS))

    def is_exact(self, address: int, lanes: int) -> bool:
        if self.bus.board.after_bootloader and not self.is_counting():
            return False
        return self._runs_free() if self.is_at(address, "CNT") else self.shows_time(address) and self._is_complete()

    def explain_wait(self, address: int, mask: int) -> str:
        if self.rate():
            return ""
        return f"{self.name} does not count while {'ARR is 0' if self.get('CR1.CEN') else 'CR1.CEN is clear'}"

    def models_irq(self) -> bool:
        return self._is_complete() and not self.get("DIER") & ~(_UPDATE | _COMPARES)
