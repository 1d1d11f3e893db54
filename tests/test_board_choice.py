"""Choosing a board and a vector table from the image."""

import pytest
from toolchain import build, sample

from bootsim.board.choose import choose_board
from bootsim.errors import InputError
from bootsim.firmware.image import load_image

M3 = "-mcpu=cortex-m3 -mfloat-abi=soft"
STM32 = 0x0800_0000


def image(names="", words="0", board="stm32f4", flags="", flash=STM32, ram="ORIGIN = 0x20000000, LENGTH = 8K"):
    """Firmware with functions of these names, which holds these words."""
    functions = "".join(f"int {name}(void) {{ return 0; }}\n" for name in names.split())
    pointers = "".join(f"(unsigned){name}, " for name in names.split())
    main = f"{functions}const unsigned kept[] = {{ {pointers}{words} }}; int main(void) {{ return (int)kept; }}"
    script = f"MEMORY {{ FLASH (rx) : ORIGIN = {flash}, LENGTH = 16K\n RAM (rwx) : {ram} }}"
    return load_image(build({"main.c": main, f"{board}.ld": script}, board, flags=flags))


@pytest.mark.parametrize(
    ("signs", "expected"),
    [
        ({"names": "stm32f4_clocks"}, "stm32f4"),
        ({"words": "0x40023800, 0x40020000"}, "stm32f4"),
        ({"names": "USB_HP_CAN1_TX_IRQHandler ADC1_2_IRQHandler USBWakeUp_IRQHandler", "flags": M3}, "stm32f1"),
        ({"names": "CONFIG_SOC_STM32F030X8 CONFIG_STM32H7_BOOT_M4_AT_INIT", "board": "cortex-m0"}, "stm32f0"),
        ({"names": "TIM21_IRQHandler LPTIM1_IRQHandler EXTI4_15_IRQHandler", "board": "cortex-m0"}, "stm32l0"),
        ({"names": "nrf51_errata", "board": "cortex-m0", "flash": 0}, "nrf51"),
        ({"names": "rom_func_lookup", "board": "cortex-m0", "flash": 0x1000_0100}, "rp2040"),
        # Each of these shares a sign with a family whose model would contradict it.
        ({"names": "stm32f7_clocks", "words": "0x40023800, 0x40020000"}, "stm32f7"),
        ({"names": "stm32h7_clocks", "words": "0x40023800, 0x40020000"}, "generic cortex-m4"),
        ({"names": "stm32l4_clocks", "words": "0x40021000, 0x48000400", "board": "cortex-m0"}, "generic cortex-m0plus"),
        ({"words": "0x40023800, 0x40020000", "flags": "-mcpu=cortex-m7 -mfpu=fpv5-d16"}, "generic cortex-m7"),
        ({"words": "0x40023800, 0x40020000", "flags": M3}, "generic cortex-m3"),
        ({"names": "stm32f4_lcd stm32l4_clocks"}, "generic cortex-m4"),
        ({"names": "gd32f10x_rcu", "words": "0x40021000, 0x40010800", "flags": M3}, "generic cortex-m3"),
        ({"names": "nrf51_errata", "flash": 0}, "generic cortex-m4"),
        ({"names": "stm32f4_clocks", "ram": "ORIGIN = 0x24000000, LENGTH = 8K"}, "generic cortex-m4"),
    ],
    ids=str,
)
def test_the_family_is_inferred_only_from_its_own_signs(signs, expected):
    choice = choose_board(image(**signs))
    assert (choice.board.name, choice.board.guessed) == (expected, expected.startswith("generic"))
    assert choice.reason
    assert choice.vector_note == ""


def test_a_generic_board_has_memory_where_the_image_expects_it():
    choice = choose_board(image(flash=0x40_0000, ram="ORIGIN = 0x1FFF0000, LENGTH = 192K"))
    kinds = [choice.board.region_at(address).kind for address in (0x40_0000, 0x1FFF_0000, 0x2001_FFFC)]
    assert (kinds, choice.vector_table) == (["flash", "ram", "ram"], 0x40_0000)


def test_a_table_behind_a_bootloader_is_found_and_said():
    behind = image(flash=0x0802_0000)
    choice = choose_board(behind, "stm32f4")
    assert (choice.vector_table, choice.board.after_bootloader) == (0x0802_0000, True)
    assert "behind a bootloader" in choice.vector_note
    loaded = choose_board(behind, "stm32f4", extra=[(STM32, bytes(8))])
    assert (loaded.vector_table, loaded.vector_note, loaded.board.after_bootloader) == (STM32, "", False)


@pytest.mark.parametrize(("flash", "is_behind"), [(0x0802_0000, True), (0x1_8000, True), (0x8_0000, False)])
def test_a_generic_board_knows_where_flash_usually_starts(flash, is_behind):
    choice = choose_board(image(flash=flash))
    assert (choice.vector_table, "behind a bootloader" in choice.vector_note) == (flash, is_behind)


def test_an_rp2040_image_without_a_second_stage_is_started_as_a_debugger_would():
    choice = choose_board(image(board="cortex-m0", flash=0x1000_0000), "rp2040")
    assert (choice.vector_table, "second boot stage" in choice.vector_note) == (0x1000_0000, True)


@pytest.mark.parametrize(
    ("first_words", "table"), [("0x20001000, 0x08000041", 0x0800_4000), ("0x2E312076, 0x30", STM32)]
)
def test_a_bootloader_that_is_linked_in_as_data_is_skipped_but_other_data_is_not(first_words, table):
    main = f'__attribute__((section(".loader"))) const unsigned loader[64] = {{ {first_words} }}; int main(void) {{}}'
    script = """
        MEMORY { LOADER : ORIGIN = 0x08000000, LENGTH = 16K
                 FLASH : ORIGIN = 0x08004000, LENGTH = 16K
                 RAM : ORIGIN = 0x20000000, LENGTH = 8K }
        SECTIONS { .loader : { KEEP(*(.loader)) } > LOADER }
    """
    assert choose_board(load_image(build({"main.c": main, "stm32f4.ld": script})), "stm32f4").vector_table == table


@pytest.mark.parametrize("board", ["stm32f4", None])
def test_a_missing_table_is_not_made_up(board):
    choice = choose_board(load_image(sample("vector-table-not-kept")), board)
    assert (choice.vector_table, choice.vector_note) == (STM32, "")


def test_options_resize_and_add_memory():
    board = choose_board(image(), "stm32f407", flash=["64K"], ram=["16k", "8M@0xD000_0000"]).board
    assert [board.region_at(a).size for a in (0, 0x2000_0000, 0xD000_0000)] == [64 << 10, 16 << 10, 8 << 20]


def test_flash_that_is_moved_is_booted_from():
    choice = choose_board(image(), "cortex-m4", flash=["1M@0x08000000"])
    assert (choice.vector_table, choice.vector_note) == (STM32, "")


def test_a_file_can_extend_the_inferred_board(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "auto"\nregisters.0x40001000 = 1')
    board = choose_board(image(), str(tmp_path / "mine.toml")).board
    assert (board.core, board.guessed, bool(board.peripheral_at(0x4000_1000))) == ("cortex-m4", True, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"board": "cortex-m0"}, "linked for another board.*Try --board stm32f4"),
        ({"vector_table": 0x0900_0000}, "The image has one at 0x08000000"),
        ({"ram": ["lots"]}, "write SIZE or SIZE@ADDRESS"),
        ({"ram": ["1000"]}, "multiple of 1 KB"),
        ({"ram": ["4K@0x08000000"]}, "overlaps"),
    ],
    ids=str,
)
def test_options_that_cannot_hold_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        choose_board(image("stm32f4_clocks"), **options)
