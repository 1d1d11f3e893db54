"""An STM32's clock tree (RM0090, "Reset and clock control"). Oscillators start at once, and have no frequency."""

from functools import cached_property

from bootsim.board.registers import Bits, Follower
from bootsim.machine.peripherals.device import Device


class ClockControl(Device):
    """The PLL locks, and the system clock switches, only once the source is ready. A source in use cannot stop."""

    @cached_property
    def _selectors(self) -> dict[Bits, tuple[Bits, list[Bits | None]]]:
        """For the PLL's ready bit and then SWS: the field that picks the source, and each source's ready bit."""
        choices = (("CR.PLLRDY", self.settings["pll_select"], "pll_clocks"), ("CFGR.SWS", "CFGR.SW", "system_clocks"))
        return {
            self.field(status): (self.field(select), [self.field(n) if n else None for n in self.settings[sources]])
            for status, select, sources in choices
        }

    @cached_property
    def _enables(self) -> dict[Bits, Bits]:
        followers = (f for word in self.registers.values() for register in word for f in register.follows)
        return {follower.status: follower.sources[0][0] for follower in followers}

    def _source(self, status: Bits, choice: int | None = None) -> Bits | None:
        select, sources = self._selectors[status]
        choice = self.bus.get(select) if choice is None else choice
        return sources[choice] if choice < len(sources) else None

    def _is_ready(self, source: Bits | None) -> bool:
        return source is None or bool(self.peek(source.address) & source.mask)

    def _unset(self) -> list[str]:
        """The PLL's factors that are 0, which the manual calls a wrong configuration."""
        return [name for name in self.settings.get("pll_factors", ()) if not self.bus.get(self.field(name))]

    def follow(self, follower: Follower) -> int:
        # These two have a memory, so `write` keeps them in the stored word.
        return self.bus.get(follower.status) if follower.status in self._selectors else super().follow(follower)

    def write(self, address: int, value: int, lanes: int) -> None:
        bus = self.bus
        pll, switch = self._selectors
        locked, running = bus.get(pll), bus.get(switch)
        in_use = [self._source(switch, running)]
        if pll in in_use:
            in_use.append(self._source(pll))
        kept = [self._enables[ready] for ready in in_use if ready and bus.get(self._enables[ready])]
        super().write(address, value, lanes)
        for enable in kept:
            bus.put(enable, 1)
        bus.put(
            pll, bus.get(self._enables[pll]) and (locked or (self._is_ready(self._source(pll)) and not self._unset()))
        )
        bus.put(switch, bus.get(self._enables[switch]) if self._is_ready(self._source(switch)) else running)
        remove = self.field("CSR.RMVF")
        if address == remove.address and value & remove.mask:
            self.put("CSR.RSTF", 0)

    def explain(self, follower: Follower) -> str:
        status, enable = follower.status, self._enables[follower.status]
        if status in self._selectors and self.bus.get(status) != self.bus.get(enable):
            if status == self.field("CR.PLLRDY") and (unset := self._unset()):
                return f"{status.name} stays clear: the PLL cannot lock with {' and '.join(unset)} at 0"
            source = self._source(status)
            assert source
            cause = f"{self._enables[source].name} is clear" if not self.bus.get(self._enables[source]) else "unlocked"
            return f"{status.name} waits for {source.name} of the selected source ({cause})"
        return super().explain(follower)
