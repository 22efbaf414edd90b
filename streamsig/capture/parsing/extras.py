"""Libraries that only some formats need."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from streamsig.capture.parsing.raw import UnsettledError


def import_extra(module: str, extra: str, path: Path) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise UnsettledError(f"{path} needs a library. Run: pip install 'streamsig[{extra}]'") from None
