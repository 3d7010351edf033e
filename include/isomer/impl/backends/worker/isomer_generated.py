"""What the frameworks' tasks on generated programs share; triage/generated_program.hpp is the other end."""

from __future__ import annotations

import dataclasses
import hashlib
import json
import tempfile
from pathlib import Path
from typing import Any

from isomer_protocol import Array

Answer = tuple[Any, list[Array]]


def saved(text: str) -> Path:
    path = Path(tempfile.gettempdir(), f"program_{hashlib.sha1(text.encode()).hexdigest()}.py")
    path.write_text(text)
    return path


def summary_of(plan: Any, key: str, statements: int) -> dict[str, Any]:
    """`plan` is a dataclass with the methods `text` and `kinds`."""
    parts = json.dumps(dataclasses.asdict(plan))
    return {"plan": parts, "text": plan.text(), "kinds": plan.kinds(), "key": key, "statements": statements}


def worst_of(differences: list[dict[str, Any]]) -> dict[str, Any] | None:
    return min(differences, key=lambda each: each["kind"] == "disputed", default=None)
