"""What XLA did to a module. It writes the module after a pass, and the pass fired if the text differs."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

# As in module_0001.jit_model.0012.simplification.after_algsimp.before_simplify-sorts.txt
_DUMP = re.compile(r"(module_\d+)\..*\.after_(.+)\.before_.+\.txt")
_OPCODE = re.compile(r"[]})] ([a-z][a-z-]*)\(")
_START = "pipeline-start"
_LIBRARY = "library_fusion"  # Part of the module was given to YNNPACK or oneDNN.


def _folder() -> Path:
    return Path(tempfile.gettempdir(), "xla-dumps")


def options(every_pass: bool = False) -> dict[str, object]:
    """For one compilation. Under the expression `.*`, XLA leaves out passes that report no change."""
    return {"xla_dump_to": str(_folder()), "xla_dump_hlo_pass_re": ".+" if every_pass else ".*"}


def trace_functions_named(name: str) -> None:
    """Before the first compilation. The user's own flags come last, and so win."""
    chosen = options(every_pass=True) | {"xla_dump_hlo_module_re": name}
    flags = [f'--{option}="{value}"' for option, value in chosen.items()]
    os.environ["XLA_FLAGS"] = " ".join([*flags, os.environ.get("XLA_FLAGS", "")])


def _take_dumps() -> Iterator[tuple[str, str, str]]:
    """The module, the pass and the text after it, in the order of the passes."""
    for file in sorted(_folder().glob("*.after_*.txt")):
        if parts := _DUMP.fullmatch(file.name):
            yield parts[1], parts[2], file.read_text(errors="replace")
    shutil.rmtree(_folder(), ignore_errors=True)


def known_passes() -> set[str]:
    """Those that have run since the last call of this or of `fired`."""
    return {name for _, name, _ in _take_dumps()} - {_START} | {_LIBRARY}


def fired() -> set[str]:
    """Since the last call."""
    names = set()
    latest: dict[str, str] = {}
    for module, name, text in _take_dumps():
        if latest.get(module, text) != text and name != _START:
            names.add(name)
        latest[module] = text
    if any(re.search("__(ynn|onednn)_?fusion|__onednn", text) for text in latest.values()):
        names.add(_LIBRARY)
    return names | {f"kernel:{opcode}" for text in latest.values() for opcode in _OPCODE.findall(text)}
