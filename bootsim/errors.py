"""Input that bootsim cannot use. A fault in the firmware is a finding, never an exception."""

from collections.abc import Iterable


class InputError(Exception):
    """An unusable image, board, option or config file. The message names the cause and the way out."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, with a leading space, or nothing."""
    import difflib

    near = difflib.get_close_matches(word, sorted(known), n=1)
    return f" Did you mean {near[0]}?" if near else ""
