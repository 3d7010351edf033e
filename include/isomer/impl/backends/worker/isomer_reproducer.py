"""Writes repro.py: a script that shows one finding with NumPy and the framework alone."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Any, NamedTuple

import isomer_protocol as protocol
import numpy as np
from isomer_protocol import BFLOAT16, Array, Job, Reader
from isomer_source import EXIT_STATUSES, GUARD, comment, input_entry, literal, split_imports

_LARGEST_INLINE = 64

_THROUGH_DRIVER = """\
from types import SimpleNamespace
import driver

def run(model, inputs, optimise):
    settings = SimpleNamespace({})
    outputs = driver.run(model, inputs, settings)
    return [outputs] if isinstance(outputs, np.ndarray) else [np.asarray(y) for y in outputs]
"""

_AGREES = """\
def agrees(label, outputs):
    right = len(outputs) == len(expected)
    for y, (values, tolerance, compared) in zip(outputs, expected):{widen}
        print(f"{{label}}:", y.dtype, y.shape, y)
        if (y.dtype, y.shape) != (values.dtype, values.shape):
            right = False
            continue
        is_exact = y.dtype.kind != "f" and not np.any(tolerance)
        close = y == values if is_exact else np.isclose(y, values, 0, tolerance, equal_nan=True)
        wrong = np.argwhere(~close & compared)
        for at in map(tuple, wrong[:3].tolist()):
            print(f"  wrong at {{at}}: {{y[at]}}, not {{values[at]}}")
        right = right and len(wrong) == 0
    return right
"""

_WIDEN = "\n        y = (y.astype(np.uint32) << 16).view(np.float32) if y.dtype == np.uint16 else y"

_SHOW_EXPECTED = """\
for values, _, _ in expected:
    print("expected:", values.dtype, values.shape, values)"""

_CHECK_INPUTS = """\
for i, (name, before) in enumerate(inputs().items()):
    wanted = outputs[updated_by[i]] if i in updated_by else before
    if given[name].tobytes() != wanted.tobytes():
        print(f"input {name} should end as {wanted}, but is {given[name]}")
        right = False"""

_RAISES = """\
print("expected: no exception")
try:
    {call}
except Exception as error:
    print("actual:", type(error).__name__, error)
    sys.exit(1)
print("actual: no exception")"""

_IN_A_CHILD = """\
if sys.argv[1:] == ["child"]:
    {call}
    sys.exit(0)
{controls}
print("expected: it runs to the end")
try:
    status = subprocess.run([sys.executable, __file__, "child"], timeout={timeout}).returncode
except subprocess.TimeoutExpired:
    print("actual: still running after {timeout} s")
    sys.exit(1)
print("actual: exit status", status)
sys.exit(status if status in (0, 2) else 1)"""


class Bounds(NamedTuple):
    values: Array
    tolerance: Array
    compared: Array

    def missed_by(self, actual: Array) -> Array:
        close: Array = actual == self.values
        if self.values.dtype.kind == "f" or self.tolerance.any():
            close = np.isclose(widened(actual), self.values, rtol=0, atol=self.tolerance, equal_nan=True)
        return np.logical_and(~close, self.compared)

    def admit(self, actual: Array) -> bool:
        return actual.shape == self.values.shape and not self.missed_by(actual).any()

    def with_one_tolerance(self) -> Bounds:
        largest = float(self.tolerance[self.compared].max(initial=0))
        return self._replace(tolerance=np.array(float(f"{largest * 1.06:.1e}")))


def widened(values: Array) -> Array:
    return (values.astype(np.uint32) << 16).view(np.float32) if values.dtype == BFLOAT16 else values


def _read_bounds(request: Reader) -> tuple[Bounds, bool]:
    """The centres in the output's dtype, with the radii grown by that rounding; and if it is bfloat16."""
    dtype = protocol.DTYPES[request.integer()]
    centres, radii, compared = request.tensor(), request.tensor(), request.tensor()
    with np.errstate(all="ignore"):
        values = centres.astype(np.float32 if dtype == BFLOAT16 else dtype)
        if values.dtype.kind == "f":
            radii = np.where(np.isfinite(values) & compared, radii + np.abs(values - centres), 0)
    return Bounds(values, radii, compared), dtype == BFLOAT16


class Reproducer:
    def __init__(self, request: Reader, target: str, reads_onnx: bool) -> None:
        self.reads_onnx = reads_onnx
        self.title, self.backend = request.text(), request.text()
        self.status = request.integer()
        self.patience = request.integer() + (10 if reads_onnx else 90)  # A child process starts cold.
        self.jobs = {"model": request.job(target)}
        if request.flag():
            self.jobs["passing"] = request.job(target)
        self.failing = self.jobs["model"]
        self.changed_input = request.flag()
        self.seen = [request.tensor() for _ in request.each()]
        outputs = [_read_bounds(request) for _ in request.each()]
        self.expected = [bounds for bounds, _ in outputs]
        self.returns_bfloat16 = any(is_bfloat16 for _, is_bfloat16 in outputs)
        self.data: dict[str, Any] = {}
        self.beside: dict[str, bytes] = {}

    def files(self, driver: Any, driver_path: Path, version: str) -> dict[str, bytes]:
        parts = [self._model(name, job) for name, job in self.jobs.items()]
        parts += [self._inputs(), self._runner(driver, driver_path), self._verdict(driver)]
        body = "\n\n".join(part.strip() for part in parts)
        imports, body = split_imports(f"import numpy as np\n{body}")
        setup = ["here = Path(__file__).parent"] if self.data or self.reads_onnx else []
        if self.failing.settings.target == "cuda" and "import torch" in imports:
            setup.append('torch.set_default_device("cuda")  # Before the constants are made.')
        if self.data:
            archive = io.BytesIO()
            np.savez_compressed(archive, **self.data)
            self.beside["repro.npz"] = archive.getvalue()
            setup.append('data = np.load(here / "repro.npz")')
        heading = [
            "#!/usr/bin/env python3",
            comment(f"{EXIT_STATUSES}\n{self.title}\nSeen with {Path(self.backend).name} {version}".strip()),
            f"import os, sys, traceback\nfrom pathlib import Path\n\n{GUARD}",
        ]
        sections = ["\n".join(heading), "\n".join(imports), "\n".join(setup), body]
        return {"repro.py": ("\n\n".join(filter(None, sections)) + "\n").encode(), **self.beside}

    def _array(self, name: str, values: Array) -> str:
        if text := literal(values, _LARGEST_INLINE):
            return text
        self.data[name] = values
        return f'data["{name}"]'

    def _model(self, name: str, job: Job) -> str:
        remark = "# An equivalent graph, which comes out right.\n" if name == "passing" else ""
        if not self.reads_onnx:
            self.data.update(job.data)
            return remark + job.model.decode()
        self.beside[f"{name}.onnx"] = job.model
        return f'{remark}{comment(job.listing)}\n{name} = (here / "{name}.onnx").read_bytes()'

    def _inputs(self) -> str:
        items = "".join(
            f"        {input_entry(given, self._array(f'input{i}', given.values))}\n"
            for i, given in enumerate(self.failing.inputs)
        )
        return f"def inputs():\n    return {{\n{items}    }}"

    def _runner(self, driver: Any, driver_path: Path) -> str:
        settings = self.failing.settings
        if hasattr(driver, "script"):
            source: str = driver.script(settings, settings.bfloat16)
            return source
        self.beside["driver.py"] = driver_path.read_bytes()
        fields = {name: repr(value) for name, value in settings._asdict().items()} | {"optimise": "optimise"}
        runner = _THROUGH_DRIVER.format(", ".join(f"{name}={value}" for name, value in fields.items()))
        return runner + (f"\ndriver.start({settings.target!r})" if hasattr(driver, "start") else "")

    def _expected(self) -> str:
        """One tolerance an output reads best, and will do if the wrong result still lies outside it."""
        simple = [bounds.with_one_tolerance() for bounds in self.expected]
        still_shows = not all(map(Bounds.admit, simple, self.seen))
        lines = []
        for i, (values, tolerance, compared) in enumerate(simple if still_shows else self.expected):
            within = self._array(f"tolerance{i}", tolerance) if tolerance.ndim else repr(float(tolerance))
            mask = "True" if compared.all() else self._array(f"compared{i}", compared)
            lines.append(
                f"    ({self._array(f'expected{i}', values)}, {within if tolerance.any() else 0}, {mask}),\n"
            )
        legend = (
            "# For each output: its values, the most that rounding can move them, and which are determined."
        )
        return f"{legend}\nexpected = [\n{''.join(lines)}]"

    def _verdict(self, driver: Any) -> str:
        optimise = self.failing.settings.optimise
        call = f"run(model, inputs(), optimise={optimise})"
        controls = {"unoptimised": "run(model, inputs(), optimise=False)"} if optimise else {}
        if "passing" in self.jobs:
            controls["equivalent graph"] = f"run(passing, inputs(), optimise={optimise})"
        if self.status == protocol.OK:
            return self._wrong_result(controls, optimise)
        if getattr(getattr(driver, "script", None), "baseline_may_throw", False):
            controls.pop("unoptimised", None)
        if self.status not in (protocol.CRASH, protocol.HANG):
            return "\n".join([*self._printed(controls), _RAISES.format(call=call)])
        controls.pop("unoptimised", None)  # It may die in the same way.
        checks = "\n".join(["", *self._printed(controls)])
        return "import subprocess\n" + _IN_A_CHILD.format(call=call, controls=checks, timeout=self.patience)

    @staticmethod
    def _printed(controls: dict[str, str]) -> list[str]:
        return [f'print("{label}:", {call})' for label, call in controls.items()]

    def _wrong_result(self, controls: dict[str, str], optimise: bool) -> str:
        lines = [
            self._expected(),
            "",
            _AGREES.format(widen=_WIDEN if self.returns_bfloat16 else ""),
            _SHOW_EXPECTED,
        ]
        lines += [f'agrees("{label}", {call})' for label, call in controls.items()]
        if not self.changed_input:
            lines.append(f'sys.exit(0 if agrees("actual", run(model, inputs(), optimise={optimise})) else 1)')
            return "\n".join(lines)
        updated_by = {
            i: given.updated_by for i, given in enumerate(self.failing.inputs) if given.updated_by >= 0
        }
        lines += ["given = inputs()", f"outputs = run(model, given, optimise={optimise})"]
        lines += ['right = agrees("actual", outputs)', f"updated_by = {updated_by}"]
        return "\n".join([*lines, _CHECK_INPUTS, "sys.exit(0 if right else 1)"])
