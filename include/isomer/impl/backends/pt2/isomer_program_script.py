"""The short script of a finding in a program: the program, and a look at the one thing that differs."""

from __future__ import annotations

import importlib.util
import re
import runpy
from pathlib import Path
from typing import Any

import isomer_libtorch
import isomer_modes
import isomer_programs
import isomer_protocol as protocol
import torch
from isomer_protocol import Settings
from isomer_script import Script
from isomer_source import failing, short_script, split_imports

_COMPILATION = Script(isomer_programs.compile_program, isomer_libtorch, isomer_modes)
_PATIENCE = 400  # Seconds.

# Such a program means something else as a part of a script, or with autograd off.
_NEEDS_MORE = re.compile(
    r"__(file|name|future)__|requires_grad|\brandom\b|\bload\w*\(|\bopen\(|from_pretrained"
)

_OBSERVE = """\
@torch.no_grad()
def observe(function):
    for number, arguments in enumerate(copy.deepcopy({calls}), 1):
        torch.manual_seed(number)
        output = function(*arguments)
    return {probe}"""

_COMPARE = """\
expected, actual = observe(copy.deepcopy(model)), observe(compiled)
print("eager:   ", expected, "\\ncompiled:", actual)
sys.exit(0 if {is_right} else 1)"""


def _probe(difference: dict[str, Any], value: str) -> tuple[str, str]:
    """What to look at, and when that is right."""
    if difference["aspect"] == "aliasing":
        storages = (
            f"{each}.untyped_storage().data_ptr()" for each in (value, _expression(difference["owner"]))
        )
        return f'"shared" if {" == ".join(storages)} else "separate"', "actual == expected"
    value = f"torch.as_tensor({value})" if value.startswith("output") else value
    if difference["aspect"] == "type":
        return f"{value}.dtype, {value}.shape", "actual == expected"
    at, allowed = list(difference.get("at", ())) or "", difference.get("allowed", 0)
    return f"{value}{at}", f"torch.allclose(actual, expected, 0, {allowed:.3g}, equal_nan=True)"


def _expression(name: str) -> str:
    return re.sub("^inputs", "arguments", name.partition(" in call ")[0])


def script_for(path: Path, difference: dict[str, Any], settings: Settings) -> str:
    """Empty where only repro.py will do, as for a change inside the module."""
    name = difference.get("name", "output")
    if path.suffix != ".py" or not all(
        each.startswith(("output", "inputs")) for each in (name, difference.get("owner", name))
    ):
        return ""
    program = importlib.util.decode_source(path.read_bytes()).removeprefix("import torch\n")
    modules = re.findall(r"^\s*(?:import|from) (\w+)", program, re.MULTILINE)
    has_siblings = any(path.with_name(each + end).exists() for each in modules for end in ("", ".py"))
    if has_siblings or _NEEDS_MORE.search(program):
        return ""
    last_call = name.partition(" in call ")[2]
    calls = f"inputs[:{last_call}]" if last_call else "inputs"
    if isinstance(runpy.run_path(str(path), run_name="program")["inputs"], tuple):
        calls = "[inputs]"
    definitions, compilation = _COMPILATION.straight("compiled", "model", settings, {})
    if status := {"error": protocol.ERROR, "crash": protocol.CRASH}.get(difference["aspect"]):
        probe, ending = "output", failing(f"{compilation}\nobserve(compiled)", status, _PATIENCE)
        ending = f"observe(copy.deepcopy(model))  # In eager, it runs.\n{ending}"
    else:
        probe, is_right = _probe(difference, _expression(name))
        ending = f"{compilation}\n{_COMPARE.format(is_right=is_right)}"
    imports, definitions = split_imports(f"import copy\nimport torch\n{definitions}")
    parts = "torch.manual_seed(0)\n" + program, definitions, _OBSERVE.format(calls=calls, probe=probe), ending
    return short_script(f"PyTorch {torch.__version__}", imports, *parts)
