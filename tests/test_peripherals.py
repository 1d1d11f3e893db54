"""The peripheral models, driven through the bus as firmware would drive them."""

import zlib

import pytest

from bootsim.board.load import load_board
from bootsim.machine.peripherals.bus import Bus


class Bench:
    """A bus whose registers go by name, and the machine that it needs."""

    def __init__(self, board, **changes):
        self.time, self.output, self.irqs, self.lost, self.assumed, self.resets = 0, b"", [], [], [], 0
        self.bus = Bus(load_board(board)._replace(**changes), self)

    def place(self, name):
        bits = self.bus.names.bits(name)
        return bits.address + bits.shift // 8, bits.mask.bit_count() // 8

    def __getitem__(self, name):
        bits = self.bus.names.bits(name)
        return (self.bus.read(bits.address, 4) & bits.mask) >> bits.shift

    def __setitem__(self, name, value):
        if name.count(".") == 1:
            self.bus.write(*self.place(name), value)
        else:
            bits = self.bus.names.bits(name)
            self.bus.write(bits.address, 4, self.bus.read(bits.address, 4) & ~bits.mask | value << bits.shift)

    def run(self, **writes):
        for name, value in writes.items():
            self[name.replace("__", ".")] = value
        return self

    def wait(self, cycles):
        self.time += cycles
        self.bus.advance()

    def is_modelled(self, name):
        return self.bus.is_modelled(self.place(name)[0])

    def explain(self, name):
        bits = self.bus.names.bits(name)
        return self.bus.explain_wait(bits.address, bits.mask)

    def now(self):
        return self.time

    def poll_time(self, limit):
        return self.time

    def console(self, channel, data):
        self.output += data

    def raise_irq(self, number):
        self.irqs.append(number)

    def reschedule(self):
        pass

    def lost_write(self, peripheral, address, value, enable):
        self.lost.append((peripheral, enable))

    def assume(self, address, text):
        self.assumed.append(text)

    def request_reset(self):
        self.resets += 1


PLL_FROM_HSE = {
    "stm32f4": ("RCC.PLLCFGR.PLLSRC", 1, 2),
    "stm32f1": ("RCC.CFGR.PLLSRC", 1, 2),
    "stm32f0": ("RCC.CFGR.PLLSRC", 2, 2),
    "stm32l0": ("RCC.CFGR.PLLSRC", 1, 3),
    "stm32l1": ("RCC.CFGR.PLLSRC", 1, 3),
    "stm32g0": ("RCC.PLLCFGR.PLLSRC", 3, 2),
    "stm32l4": ("RCC.PLLCFGR.PLLSRC", 3, 3),
}


@pytest.mark.parametrize("board", PLL_FROM_HSE)
def test_the_pll_and_the_switch_wait_for_their_source(board):
    select, hse, pll = PLL_FROM_HSE[board]
    chip = Bench(board)
    chip[select] = hse
    chip.run(RCC__CR__PLLON=1, RCC__CFGR__SW=pll)
    assert (chip["RCC.CR.HSERDY"], chip["RCC.CR.PLLRDY"], chip["RCC.CFGR.SWS"]) == (0, 0, 0)
    assert chip.is_modelled("RCC.CR")
    assert "HSEON is clear" in chip.explain("RCC.CR.PLLRDY")
    assert "PLLRDY" in chip.explain("RCC.CFGR.SWS")
    chip["RCC.CR.HSEON"] = 1
    assert (chip["RCC.CR.HSERDY"], chip["RCC.CR.PLLRDY"], chip["RCC.CFGR.SWS"]) == (1, 1, pll)


def test_a_clock_in_use_cannot_be_stopped():
    chip = Bench("stm32f4").run(RCC__CR=0)
    assert chip["RCC.CR.HSIRDY"] == 1
    chip.run(RCC__CR__HSEON=1, RCC__PLLCFGR__PLLSRC=1, RCC__CR__PLLON=1, RCC__CFGR__SW=2, RCC__CR=0)
    assert (chip["RCC.CR.HSIRDY"], chip["RCC.CR.HSERDY"], chip["RCC.CR.PLLRDY"]) == (0, 1, 1)
    chip.run(RCC__CFGR__SW=1, RCC__CR__PLLON=0)
    assert chip["RCC.CR.PLLRDY"] == 0


def test_reset_flags_tell_a_warm_reset_and_can_be_removed():
    chip = Bench("stm32f4").run(RCC__BDCR__LSEON=1, RCC__CR__HSEON=1)
    assert chip["RCC.CSR"] == 0x0E00_0000
    chip["RCC.CSR.RMVF"] = 1
    assert chip["RCC.CSR"] == 0
    chip.bus.reset()
    assert (chip["RCC.CSR"], chip["RCC.BDCR.LSERDY"], chip["RCC.CR.HSERDY"]) == (0x1400_0000, 1, 0)


def test_a_write_to_an_unclocked_peripheral_is_lost():
    chip = Bench("stm32f4").run(GPIOD__MODER=0, GPIOD__ODR=5)
    assert chip.lost == [("GPIOD", "RCC.AHB1ENR bit 3")]
    assert chip.is_modelled("GPIOD.IDR")
    assert "clock is off" in chip.explain("GPIOD.IDR")
    chip["RCC.AHB1ENR.3"] = 1
    assert chip["GPIOD.ODR"] == 0
    assert not chip.is_modelled("GPIOD.IDR")


def test_nothing_is_certain_after_a_bootloader():
    chip = Bench("stm32f4", after_bootloader=True).run(GPIOD__ODR=5)
    assert (chip.lost, chip["GPIOD.ODR"]) == ([], 5)
    assert not chip.is_modelled("RCC.CR")
    assert chip.bus.external_memory_ready(0xD000_0000)


def test_a_reset_bit_resets_its_peripheral_alone():
    chip = Bench("stm32f4").run(RCC__AHB1ENR=3, GPIOA__ODR=1, GPIOB__ODR=1, RCC__AHB1RSTR=2, RCC__AHB1RSTR__1=0)
    assert (chip["GPIOA.ODR"], chip["GPIOB.ODR"]) == (1, 0)


def test_pins_show_what_drives_or_pulls_them():
    chip = Bench("stm32f4").run(RCC__AHB1ENR=1, GPIOA__MODER=0b0101, GPIOA__PUPDR=0b0100_0000, GPIOA__BSRR=0b111)
    chip["GPIOA.BSRR"] = 0b11 << 16 | 0b10  # setting wins
    assert (chip["GPIOA.ODR"], chip["GPIOA.BSRR"], chip["GPIOA.IDR"]) == (0b110, 0, 0b1010)
    assert chip.assumed == ["GPIOA.IDR reads as 0xa: its input is not modelled"]


@pytest.mark.parametrize(
    ("board", "setup", "data"),
    [
        ("stm32f4", {"RCC__APB1ENR__17": 1}, "USART2.DR"),
        ("stm32g0", {"RCC__APBENR1__17": 1}, "USART2.TDR"),
        ("nrf51", {}, "UART0.TXD"),
        ("samd21", {"SERCOM0__CTRLA": 1 << 2}, "SERCOM0.DATA"),
        ("rp2040", {}, "UART0.UARTDR"),
    ],
)
def test_serial_bytes_are_console_output(board, setup, data):
    chip = Bench(board).run(**setup)
    for byte in b"hi":
        chip[data] = byte
    assert chip.output == b"hi"


def test_spi_bytes_are_not_console_output():
    assert Bench("samd21").run(SERCOM0__CTRLA=3 << 2, SERCOM0__DATA=65).output == b""


def test_each_byte_sent_interrupts_again():
    chip = Bench("stm32f4").run(RCC__APB1ENR__17=1, USART2__CR1__TXEIE=1, USART2__BRR=1, USART2__DR=65)
    assert chip.irqs == [38, 38]
    assert chip.bus.is_asserting(38)
    chip["USART2.CR1.TXEIE"] = 0
    assert not chip.bus.is_asserting(38)
    assert not chip.bus.models_irq(38)  # a byte might arrive


def test_flash_takes_stores_only_while_it_is_programmed():
    chip = Bench("stm32f4")
    assert (chip["FLASH.CR.LOCK"], chip.bus.flash_writable(0x0800_4000)) == (1, False)
    chip.run(FLASH__KEYR=0x45670123, FLASH__CR__PG=1)
    assert (chip["FLASH.CR.LOCK"], chip.bus.flash_writable(0x0800_4000)) == (0, True)
    chip = Bench("stm32l0").run(FLASH__PEKEYR=0x89ABCDEF)
    assert (chip.bus.flash_writable(0x0808_0000), chip.bus.flash_writable(0x0800_4000)) == (True, False)


def test_the_crc_unit_agrees_with_known_checksums():
    chip = Bench("stm32f4").run(RCC__AHB1ENR__12=1, CRC__DR=1, CRC__CR=1)
    chip["CRC.DR"] = 0x12345678
    assert chip["CRC.DR"] == 0xDF8A8A2B
    reflected = Bench("stm32f0").run(RCC__AHBENR__6=1, CRC__CR__REV_IN=1, CRC__CR__REV_OUT=1)
    ccitt = Bench("stm32f0").run(RCC__AHBENR__6=1, CRC__CR__POLYSIZE=1, CRC__POL=0x1021, CRC__INIT=0xFFFF)
    for chip in (reflected, ccitt):
        for byte in b"123456789":
            chip.bus.write(chip.place("CRC.DR")[0], 1, byte)
    assert (reflected["CRC.DR"] ^ 0xFFFF_FFFF, ccitt["CRC.DR"]) == (zlib.crc32(b"123456789"), 0x29B1)


def test_an_i2c_master_passes_through_the_events_of_a_read():
    chip = Bench("stm32f1").run(RCC__APB1ENR__21=1, I2C1__CR1__START=1)
    assert (chip["I2C1.CR1"], chip["I2C1.SR1"], chip["I2C1.SR2"]) == (0, 0x01, 3)
    chip["I2C1.DR"] = 0x50 << 1 | 1
    assert (chip["I2C1.SR1"], chip["I2C1.SR2"], chip["I2C1.SR1"]) == (0x02, 3, 0x44)
    chip["I2C1.CR1.STOP"] = 1
    assert (chip["I2C1.SR1"], chip["I2C1.DR"], chip["I2C1.SR1"], chip["I2C1.SR2"]) == (0x40, 0, 0, 0)
    assert "address 0x50" in chip.assumed[0]


def test_factory_words():
    bus = Bench("stm32f411").bus
    assert (bus.read(0x1FFF_7A22, 2), bus.read(0xE004_2000, 4) & 0xFFF) == (512, 0x431)
    assert bus.read(0x1FFF_7800, 4) == 0xFFFF_FFFF  # unprogrammed OTP
    assert bus.describe(0x1FFF_7A22) == ("SIGNATURE", "FLASH_SIZE")
    assert (0x1FFF_7800, 0x400) in bus.windows()


def timer(**writes):
    return Bench("stm32f4").run(RCC__APB1ENR=0xF, **writes)


def test_a_timer_counts_through_both_prescalers():
    chip = timer(RCC__CFGR__PPRE1=5, TIM5__PSC=83, TIM5__CR1=1)
    for _ in range(1000):
        chip.wait(16_801)
    assert chip["TIM5.CNT"] == 16_801_000 // 168


def test_a_timer_wraps_and_interrupts():
    chip = timer(TIM3__ARR=99, TIM3__DIER=1, TIM3__CR1=1)
    assert (chip.bus.next_event(), chip.bus.models_irq(29)) == (100, True)
    chip.wait(250)
    assert (chip["TIM3.CNT"], chip["TIM3.SR"] & 1, chip.irqs, chip.bus.next_event()) == (50, 1, [29], None)
    chip["TIM3.SR"] = 0
    assert chip.bus.next_event() == 300


def test_compare_one_pulse_and_counting_down():
    chip = timer(TIM2__CCR1=70_000, TIM2__DIER=2, TIM2__CR1=1, TIM3__ARR=9, TIM3__CR1=9, TIM4__ARR=9, TIM4__CR1=0x11)
    assert chip.bus.next_event() == 70_000
    chip.wait(23)
    assert (chip["TIM3.CR1.CEN"], chip["TIM3.CNT"], chip["TIM4.CNT"]) == (0, 0, 7)


def test_a_stopped_timer_is_certain_unless_something_else_may_start_it():
    chip = timer()
    assert chip.is_modelled("TIM2.CNT")
    assert "CEN is clear" in chip.explain("TIM2.CNT")
    chip["TIM2.SMCR.SMS"] = 6
    assert not chip.is_modelled("TIM2.CNT")
    assert not chip.bus.models_irq(28)


def test_a_snapshot_holds_all_state():
    chip = timer(TIM2__CR1=1)
    chip.wait(10)
    saved = chip.bus.save()
    chip.run(TIM2__CR1=0, TIM2__CNT=500).bus.guess(0x4000_9000, 4, 1, 1)
    chip.bus.restore(saved)
    chip.wait(5)
    assert (chip["TIM2.CNT"], chip.bus.read(0x4000_9000, 4)) == (15, 0)


def test_unknown_registers_keep_what_is_written_under_a_guess():
    bus = Bench("cortex-m3").bus
    bus.write(0x4000_0002, 4, 0x1122_3344)
    bus.guess(0x4000_0003, 1, 0x80, 0x80)
    assert (bus.read(0x4000_0000, 4), bus.read(0x4000_0004, 2)) == (0xB344_0000, 0x1122)
    assert not bus.is_modelled(0x4000_0000)


def test_nrf_events_follow_their_tasks():
    chip = Bench("nrf51").run(CLOCK__TASKS_HFCLKSTART=0, CLOCK__INTENSET=2, CLOCK__TASKS_LFCLKSTART=1)
    assert (chip["CLOCK.EVENTS_HFCLKSTARTED"], chip["CLOCK.EVENTS_LFCLKSTARTED"], chip.irqs) == (0, 1, [0])


def test_nrf_counters():
    chip = Bench("nrf51").run(TIMER1__CC0=1000, TIMER1__SHORTS=1, TIMER1__INTENSET=1 << 16, TIMER1__TASKS_START=1)
    chip.run(RTC1__CC0=100, RTC1__TASKS_START=1)
    assert chip.bus.next_event() == 16_000
    chip.wait(16_000_000 + 160)
    chip["TIMER1.TASKS_CAPTURE1"] = 1
    assert (chip["TIMER1.CC1"], chip.irqs, chip["RTC1.COUNTER"]) == (10, [9], 32768)
    assert chip["RTC1.EVENTS_COMPARE0"] == 0  # an RTC's event must be enabled


def test_samd21_clocks():
    chip = Bench("samd21")
    assert (chip["SYSCTRL.PCLKSR.OSC8MRDY"], chip["SYSCTRL.PCLKSR.XOSC32KRDY"]) == (1, 0)
    chip.run(SYSCTRL__XOSC32K=2, GCLK__CTRL=1, GCLK__GENCTRL=0x1_0501)
    chip["GCLK.GENCTRL"] = 0x1_0603
    chip.bus.write(chip.place("GCLK.GENCTRL")[0], 1, 1)
    assert (chip["SYSCTRL.PCLKSR.XOSC32KRDY"], chip["GCLK.CTRL"], chip["GCLK.GENCTRL"]) == (1, 0, 0x1_0501)


def test_rp2040_atomic_aliases_release_resets_and_power_the_pll():
    chip = Bench("rp2040")
    assert (chip["RESETS.RESET_DONE.12"], chip["PLL_SYS.CS.LOCK"]) == (0, 0)
    chip.bus.write(0x4000_F000, 4, 1 << 12)
    chip.bus.write(0x4002_B004, 4, 0x21)
    chip.bus.write(0x4000_903C, 4, 1)
    assert (chip["RESETS.RESET_DONE.12"], chip["PLL_SYS.CS.LOCK"], chip["CLOCKS.CLK_SYS_SELECTED"]) == (1, 1, 2)
    chip.bus.write(0x4005_A000, 4, 1 << 31)
    assert chip.resets == 1


def test_rp2040_divider_and_spinlocks():
    chip = Bench("rp2040").run(SIO__DIV_SDIVIDEND=-7 & 0xFFFF_FFFF, SIO__DIV_SDIVISOR=2)
    assert (chip["SIO.DIV_CSR"], chip["SIO.DIV_REMAINDER"], chip["SIO.DIV_QUOTIENT"]) == (3, 0xFFFF_FFFF, 0xFFFF_FFFD)
    chip["SIO.DIV_UDIVISOR"] = 2
    assert (chip["SIO.DIV_QUOTIENT"], chip["SIO.DIV_CSR"]) == (0x7FFF_FFFC, 1)
    assert [chip.bus.read(0xD000_0108, 4) for _ in range(2)] == [4, 0]
    chip.bus.write(0xD000_0108, 4, 0)
    assert chip.bus.read(0xD000_0108, 4) == 4


def test_rp2040_alarm():
    chip = Bench("rp2040").run(TIMER__INTE=8, TIMER__ALARM3=1000)
    assert chip.bus.next_event() == 125_000
    chip.wait(125_000)
    assert (chip["TIMER.TIMELR"], chip["TIMER.ARMED"], chip["TIMER.INTS"], chip.irqs) == (1000, 0, 8, [3])
    chip["TIMER.INTR"] = 8
    assert not chip.bus.is_asserting(3)
