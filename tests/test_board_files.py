"""Bundled boards, users' board files, SVD files and the `boards` command."""

import re
from argparse import Namespace
from pathlib import Path

import pytest
from test_peripherals import Bench

from bootsim.board import schema
from bootsim.board.files import bundled, bundled_names
from bootsim.board.load import board_names, check_map, check_references, load_board
from bootsim.board.schema import check_board, check_layout
from bootsim.board.svd import with_svd
from bootsim.cli import boards
from bootsim.errors import InputError


@pytest.fixture
def write(tmp_path):
    def write(text, name="mine.toml"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", board_names())
def test_a_bundled_board_is_valid_and_each_register_works(name):
    check_board(bundled(name))
    board = load_board(name)
    check_map(board)
    check_references(board)
    bus = Bench(name, after_bootloader=True).bus  # so that no clock is gated
    for peripheral in board.peripherals:
        taken = {}
        for register in bus.names.registers(peripheral.name):
            address, mask, _ = register.bits
            assert not taken.get(address, 0) & mask, f"{peripheral.name}.{register.name} overlaps another register"
            taken[address] = taken.get(address, 0) | mask
            for value in (0xFFFF_FFFF, 1, 0):
                bus.write(address, 4, value)
                bus.host.wait(1000)
                assert 0 <= bus.read(address, 4) < 1 << 32
                bus.explain_wait(address)


def test_each_layout_is_valid():
    for name in bundled_names("layouts"):
        check_layout(bundled(name, "layouts"))
    assert set(bundled("families", "inference")["families"]) <= set(board_names())


def test_the_two_boards_whose_memory_is_promised():
    f4, m0 = load_board("STM32F4"), load_board("cortex-m0")
    assert [(r.start, r.size >> 10) for r in f4.regions[:3]] == [(0x0800_0000, 2048), (0x2000_0000, 320), (1 << 28, 64)]
    assert f4.region_at(0) == f4.regions[0]
    assert [(r.start, r.size >> 10) for r in m0.regions] == [(0, 256), (0x2000_0000, 32)]


def test_a_file_changes_removes_and_adds(write):
    write('extends = "stm32f407"\nmemory.ram.size = "64K"\nmemory.ccm = false', "base.toml")
    board = load_board(write('extends = "base.toml"\n[peripherals]\nTIM2 = false\nFPGA = { start = 0x40009000 }'))
    assert (board.name, board.region_at(0x2000_0000).size, board.region_at(0x1000_0000)) == ("mine", 0x10000, None)
    assert (board.peripheral_at(0x4000_0000), board.peripheral_at(0x4000_9004).name) == (None, "FPGA")


def test_the_line_that_a_report_offers_sets_a_register(write):
    offered = Bench("stm32f4").bus.board_line
    lines = [offered(address, 0x42) for address in (0x4000_9000, 0x4000_9006, 0x4002_3870, 0x4002_0010)]
    chip = Bench(write("\n".join(['extends = "stm32f4"', *lines]))).run(RCC__AHB1ENR=1)
    chip.bus.write(0x4000_9000, 4, 7)
    assert [chip.bus.read(0x4000_9000, 4), chip.bus.read(0x4000_9006, 1), chip["RCC.BDCR"]] == [0x42] * 3
    assert (chip["GPIOA.IDR"], chip.assumed) == (0x42, [])


def test_a_file_can_break_the_crystal(write):
    chip = Bench(write('extends = "stm32f4"\nperipherals.RCC.registers.CR.zeros = 0x20000'))
    chip.run(RCC__CR__HSEON=1, RCC__CFGR__SW=1)
    assert (chip["RCC.CR.HSERDY"], chip["RCC.CFGR.SWS"]) == (0, 0)
    assert "HSERDY" in chip.explain("RCC.CFGR.SWS")


def test_a_file_gives_registers_behaviour(write):
    text = """
        extends = "cortex-m3"
        [peripherals.OSC]
        start = 0x40001000
        [peripherals.OSC.registers]
        CTRL = { offset = 0, fields = { ON = 0, SLEEP = 1 } }
        STATUS = { offset = 4, follows = { 7 = "CTRL.ON & !CTRL.SLEEP" }, exact = true }
        TICKS = { offset = 8, size = 2, counts = 10 }
    """
    chip = Bench(write(text))
    assert [chip.run(OSC__CTRL=value)["OSC.STATUS"] for value in (0, 1, 3)] == [0, 0x80, 0]
    assert "SLEEP, which is set" in chip.explain("OSC.STATUS")
    chip.wait(10 * 0x10005)
    assert chip["OSC.TICKS"] == 5


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(write, encoding):
    path = write('extends = "Cortex-M0+"\r\ndescription = "Küche"\r\n'.encode(encoding), "MY BOARD.TOML")
    assert load_board(path)[1:3] == ("Küche", "cortex-m0plus")


F4 = 'extends = "stm32f4"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no `core`"),
        ("core = ", "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
        (b"# K\xfcche", "not UTF-8"),
        ("#" * (1 << 21), "limit of 1 MB"),
        ("format = 2", "Upgrade bootsim"),
        ('extend = "stm32f4"', "unknown key extend. Did you mean extends?"),
        ('extends = "stm32f44"', "Did you mean stm32f4?"),
        ('extends = "mine.toml"', "in a cycle: mine.toml -> mine.toml"),
        ('extends = "gone.toml"', "cannot read board file"),
        ('extends = "auto"', "needs an image"),
        ('[memory.ram]\nsize = "1K"\nextends = "stm32f4"', "goes above the first"),
        (F4 + 'core = "cortex-m3"', "has no single-precision FPU"),
        (F4 + "memory.ram.sise = 1", "Did you mean size?"),
        (F4 + 'memory.ram.start = "0x20000000"', "without quotes"),
        (F4 + "memory.ram.size = 1000", "multiple of 1 KB"),
        (F4 + 'memory.ram.size = "256M"', "the limit is 128 MB"),
        (F4 + "memory.ccm.start = 0x20000000", "overlaps"),
        (F4 + "memory.ccm.start = 0xFFFFFC00", "past the end"),
        (F4 + "memory.ram = false\nmemory.ccm = false", "has no RAM"),
        (F4 + "peripherals.RCC = false", "names no register"),
        (F4 + 'peripherals.TIM2.layout = "stm32-timmer"', "Did you mean stm32-timer?"),
        (F4 + "peripherals.TIM2.registers.X = 0x400", "inside the peripheral"),
        (F4 + "peripherals.TIM2.registers.X.reset = 1", "needs an `offset`"),
        (F4 + "peripherals.usart2.irq = 1", "Did you mean USART2?"),
        (F4 + "peripherals.TIM2.registers.CNT.offset = 0", "is fixed by stm32-timer32"),
        (F4 + "registers.0xE000ED00 = 1", "the core's own registers"),
        (F4 + "registers.STATUS = 1", "named by its address"),
        (F4 + "registers.0x20000000 = 1", "overlaps"),
    ],
    ids=lambda value: repr(value)[-40:],
)
def test_a_bad_file_is_refused_with_its_cause(write, text, message):
    with pytest.raises(InputError) as refusal:
        load_board(write(text))
    assert message in str(refusal.value)
    assert "mine.toml" in str(refusal.value) or "gone.toml" in text


def test_a_part_number_is_answered_with_its_board():
    with pytest.raises(InputError, match="Did you mean stm32f407"):
        load_board("STM32F407VGT6")


def svd(*peripherals):
    def register(name, offset, reset):
        return f"<register><name>{name}</name><addressOffset>{offset}</addressOffset><resetValue>{reset}</resetValue>"

    body = "".join(
        f"<peripheral><name>{name}</name><baseAddress>{base}</baseAddress><registers>"
        + "".join(f"{register(*entry)}</register>" for entry in registers)
        + "</registers></peripheral>"
        for name, base, *registers in peripherals
    )
    return f"<device><name>X</name><size>32</size><peripherals>{body}</peripherals></device>"


def test_an_svd_file_adds_names_and_reset_values_under_the_model(write):
    text = svd(
        ("RCC", 0x4002_3800, ("CR", 0, 0), ("SSCGR", 0x80, 3)),
        ("GPIOA", 0x4002_0000, ("MODER", 0, 0xA800_0000)),
        ("HASH", 0x5006_0400, ("CR", 0, 0), ("SR", 0x24, 1)),
        ("HASH_ALTERNATE", 0x5006_0400, ("STATUS", 0x24, 9)),
        ("NVIC", 0xE000_E100, ("ISER0", 0, 0)),
    )
    board = with_svd(load_board("stm32f4"), write(text, "chip.svd"))
    check_map(board)
    chip = Bench("stm32f4", peripherals=board.peripherals).run(RCC__AHB1ENR=1, RCC__CR__HSEON=1)
    assert [chip[name] for name in ("RCC.CR", "RCC.SSCGR", "GPIOA.MODER", "HASH.SR")] == [0x3_0083, 3, 0xA800_0000, 1]
    assert chip.bus.describe(0x5006_0424) == ("HASH", "SR")
    assert board.peripheral_at(0xE000_E100) is None


@pytest.mark.parametrize("text", ["", "<device>", "<html/>", svd()])
def test_a_bad_svd_file_is_refused(write, text):
    with pytest.raises(InputError, match=r"chip\.svd"):
        with_svd(load_board("cortex-m4"), write(text, "chip.svd"))


def test_the_boards_command(capsys):
    assert boards.run(Namespace(name=None)) == 0
    listing = capsys.readouterr().out
    assert {line.split(" ")[0] for line in listing.splitlines()} >= set(board_names())
    for name in board_names():
        boards.run(Namespace(name=name))
    maps = capsys.readouterr().out
    assert "RCC.AHB1ENR.3" in maps
    assert "also at 0x00000000" in maps
    assert max(map(len, (listing + maps).splitlines())) <= 80


def test_the_manual_lists_every_key_and_its_example_loads(write):
    manual = (Path(__file__).parents[1] / "docs" / "boards.md").read_text()
    keys = {*schema._BOARD_KEYS, *schema._REGION, *schema._PERIPHERAL, *schema._BEHAVIOUR}
    assert [key for key in keys if not re.search(f"`{key}[`.]", manual)] == []
    chip = Bench(write(manual.partition("```toml")[2].partition("```")[0])).run(FPGA__CTRL=1, RCC__APB2ENR__8=1)
    assert (chip["FPGA.STATUS.READY"], chip["ADC1.DR"], chip.assumed) == (1, 0x9C4, [])
