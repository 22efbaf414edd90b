"""Keeping users' text as text in spreadsheets, folder names and terminals."""

import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import unquote

from streamsig.pose.frame import NONE

_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_UNSAFE_IN_NAME = re.compile(
    r'[<>:"/\\|?*%\x00-\x1f\x7f]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).', re.IGNORECASE
)


def to_cell(text: str) -> str:
    """Text that a spreadsheet will not run.

    >>> to_cell("=1+1"), from_cell(to_cell("=1+1")), to_cell("wave")
    ("'=1+1", '=1+1', 'wave')
    """
    return f"'{text}" if _FORMULA.match(text) else text


def from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def to_person_id(cell: str) -> int | str | None:
    """
    >>> [to_person_id(cell) for cell in ("7", "1.0", " anna", "")]  # pandas writes 1.0 in a column with gaps
    [7, 1, 'anna', None]
    """
    text = from_cell(cell.strip())
    if whole := re.fullmatch(r"(0|-?[1-9][0-9]{0,30})([.,]0*)?", text):
        return int(whole[1])
    return text or None


def to_folder_name(text: str) -> str:
    """One visible name that every system allows.

    >>> to_folder_name("../up"), from_folder_name(to_folder_name("../up")), to_folder_name("挥手")
    ('%2E.%2Fup', '../up', '挥手')
    """
    return _UNSAFE_IN_NAME.sub(lambda match: f"%{ord(match[0]):02X}", text)


def from_folder_name(name: str) -> str:
    return unquote(name)


def clean_label(text: str) -> str:
    """One spelling for labels that look the same. macOS stores "ü" in folder names as two characters."""
    label = unicodedata.normalize("NFC", text.strip())
    return NONE if label.lower() in ("", NONE) else label


def label_warnings(labels: Iterable[str]) -> list[str]:
    """About labels that may be one, mistyped. They are not merged: "A" and "a" can be two signs."""
    spellings: dict[str, list[str]] = {}
    for label in sorted(set(labels)):
        key = re.sub(r"[\s_.\0]", "", unicodedata.normalize("NFKC", label).casefold())
        spellings.setdefault(key, []).append(repr(label))
    alike = (" and ".join(group) for group in spellings.values() if len(group) > 1)
    return [f"The labels {group} look like one. If they are, spell them alike." for group in alike]


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
