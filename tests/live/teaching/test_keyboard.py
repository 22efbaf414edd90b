import os
from types import SimpleNamespace

import pytest

from streamsig.live.teaching.keyboard import _console_key, _waiting_key

ARROWS_AND_FUNCTION_KEYS = [b"\x1b[D", b"\x1b[A", b"\x1bOQ", b"\x1bOR", b"\x1b[1;2R", b"\x1b[[B", b"\x1bq"]


@pytest.mark.skipif(os.name != "posix", reason="needs select on a pipe")
@pytest.mark.parametrize("special", ARROWS_AND_FUNCTION_KEYS)
def test_a_terminals_special_keys_are_no_letters(special):
    terminal, keyboard = os.pipe()
    keys = []
    for typed in (special, special + b"R", b"q" + special):
        os.write(keyboard, typed)
        keys.append("".join(_waiting_key(terminal) for _ in typed))
    os.close(terminal)
    os.close(keyboard)
    assert keys == ["", "r", "q"]


def test_page_down_insert_and_f10_on_windows_are_no_letters():
    typed = list("\xe0Q\xe0R\x00DR")
    msvcrt = SimpleNamespace(kbhit=lambda: bool(typed), getwch=lambda: typed.pop(0))
    assert "".join(_console_key(msvcrt) for _ in range(8)) == "r"
