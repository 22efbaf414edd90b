"""Overrides for constants that are still being chosen by experiment."""

import json
import os
from typing import Any

VALUES = json.loads(os.environ.get("TUNE", "{}"))


def P(name: str, default: Any) -> Any:
    return VALUES.get(name, default)
