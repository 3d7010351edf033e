"""The published bugs, as their scripts describe them, and the tables of docs/bugs.md."""

from __future__ import annotations

import ast
import email
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .console import ToolError
from .paths import ROOT

BUGS = ROOT / "examples/findings"
LIMITS = ROOT / "examples/limits"
KINDS = ("wrong result", "crash", "hang", "error")
SOURCES = ("fresh graph", "fresh program", "mutant", "variant", "seed graph", "real model")

_MANUAL = ROOT / "docs/bugs.md"
_START = "<!-- tools/amalgamate writes the rest from the scripts. -->\n"
_COMPILERS = {
    "pt2": "Inductor",
    "onnxruntime": "ONNX Runtime",
    "xla": "XLA",
    "openvino": "OpenVINO",
    "torchjit": "TorchScript",
    "tvm": "TVM",
    "iree": "IREE",
    "hidet": "Hidet",
}


class Bug(NamedTuple):
    """All but the first are the fields of its script's docstring."""

    script: Path
    bug: str
    kind: str
    cause: str
    source: str
    report: str
    fixed: str = ""  # A release in which it no longer shows.

    @property
    def environment(self) -> str:
        return self.script.parent.name

    @property
    def backend(self) -> str:
        return self.environment.partition("-")[0]

    @property
    def name(self) -> str:
        return f"{self.environment}/{self.script.stem}"


def read(script: Path) -> Bug:
    header = email.message_from_string(ast.get_docstring(ast.parse(script.read_bytes())) or "")
    try:
        bug = Bug(script, **{name.lower(): " ".join(text.split()) for name, text in header.items()})
    except TypeError as error:
        raise ToolError(f"the docstring of {script} has other fields than a bug: {error}") from None
    if bug.kind not in KINDS or bug.source not in SOURCES:
        raise ToolError(f"in {script}, the kind must be one of {KINDS}, and the source one of {SOURCES}")
    return bug


def listed_in(*folders: Path) -> list[Bug]:
    return [read(script) for folder in folders for script in sorted(folder.glob("*/*.py"))]


def keys_beside(script: Path) -> dict[str, list[str]]:
    """For each script of that folder, the descriptions by which findings are grouped with it."""
    file = script.with_name("keys.json")
    return dict(json.loads(file.read_bytes())) if file.exists() else {}


def _table(heads: Sequence[str], rows: Sequence[Sequence[object]], rule: str = "---") -> str:
    lines = [heads, ["---", *[rule] * (len(heads) - 1)], *rows]
    return "".join("| " + " | ".join(str(x).replace("|", "\\|") for x in line) + " |\n" for line in lines)


def _counts(bugs: Sequence[Bug], field: str, values: Sequence[str]) -> str:
    groups = {name: [bug for bug in bugs if bug.backend == key] for key, name in _COMPILERS.items()}
    values = [value for value in values if any(getattr(bug, field) == value for bug in bugs)]
    rows = [
        [name, len(some), *(sum(getattr(bug, field) == value for bug in some) for value in values)]
        for name, some in (groups | {"All": list(bugs)}).items()
    ]
    return _table(["Compiler", "Bugs", *map(str.capitalize, values)], rows, "---:")


def _link(bug: Bug, text: str) -> str:
    return f"[{text}](../{bug.script.relative_to(ROOT).as_posix()})"


def _row(bug: Bug) -> list[str]:
    report = re.sub(r"https://github\.com/\S+/(\d+)", r"[\1](\g<0>)", bug.report)
    fixed = f". Gone in {bug.fixed}" if bug.fixed else ""
    return [_link(bug, bug.script.stem), bug.kind, bug.bug, bug.cause, bug.source, report + fixed]


def files() -> dict[Path, str]:
    if not _MANUAL.exists():
        return {}
    bugs = sorted(listed_in(BUGS), key=lambda bug: KINDS.index(bug.kind))
    parts = ["## Counts\n", _counts(bugs, "kind", KINDS), _counts(bugs, "source", SOURCES)]
    for backend, compiler in _COMPILERS.items():
        rows = [_row(bug) for bug in bugs if bug.backend == backend]
        heads = ["Script", "Kind", "What is wrong", "Cause", "Source", "Public report"]
        parts += [f"## {compiler}\n", _table(heads, rows)]
    limits = [[_link(each, each.name), each.bug, each.cause] for each in listed_in(LIMITS)]
    parts += ["## Not counted\n", _table(["Script", "What happens", "Why it does not count"], limits)]
    opening = _MANUAL.read_text(encoding="utf-8").partition(_START)[0]
    return {_MANUAL: "\n".join([opening + _START, *parts])}
