"""Writes short.py: the failing run alone, with its model and values in the text, for a bug report."""

from __future__ import annotations

import ast
import importlib.util
from pathlib import Path
from typing import Any

import isomer_protocol as protocol
import numpy as np
from isomer_protocol import BFLOAT16, Array
from isomer_reproducer import Reproducer, widened
from isomer_script import Script
from isomer_source import failing, input_entry, items, literal, short_script, split_imports

_MOST_VALUES = 400
_MOST_EXPECTED = 24
_LONGEST_MODEL = 6000


def _meaning(graph: Any) -> Any:
    """What does not depend on how a tensor is stored, or on whether a node's name is absent or empty."""
    from onnx import numpy_helper

    def of_tensor(tensor: Any) -> Any:
        return numpy_helper.from_array(numpy_helper.to_array(tensor), tensor.name)

    def of_attribute(each: Any) -> Any:
        value = _meaning(each.g) if each.HasField("g") else of_tensor(each.t) if each.HasField("t") else each
        return each.name, value

    nodes = [
        (n.op_type, n.domain, [*n.input], [*n.output], *map(of_attribute, n.attribute)) for n in graph.node
    ]
    return nodes, *map(list, (map(of_tensor, graph.initializer), graph.input, graph.output, graph.value_info))


def _onnx_text(model: bytes) -> str | None:
    """None unless it is short, and reads back as the same model."""
    if len(model) > _LONGEST_MODEL or importlib.util.find_spec("onnx") is None:
        return None
    import onnx

    proto = onnx.load_from_string(model)
    proto.ClearField("producer_name")
    try:
        text: str = onnx.printer.to_text(proto)
        for tensor in proto.graph.initializer:  # The printer leaves out the bytes of 4-bit tensors.
            packed = ",".join(map(str, tensor.raw_data))
            text = text.replace(f" {tensor.name} = ...", f" {tensor.name} = {{{packed}}}")
        again = onnx.parser.parse_model(text)
        is_same = _meaning(again.graph) == _meaning(proto.graph) and again.functions == proto.functions
    except Exception:
        return None
    header, _, graph = text.partition("\n>\n")
    text = f"<{' '.join(header[1:].split())}>\n{graph}"
    stays_text = '"""' not in text and "\\" not in text and not split_imports(text)[0]
    return text if is_same and stays_text and text.replace("\n", "").isprintable() else None


class ShortScript:
    """What is too large for the text is read from the files that `finding` has put beside repro.py."""

    def __init__(self, finding: Reproducer) -> None:
        self.finding = finding
        self.job = finding.failing
        self.reads_archive = False

    def text(self, script: Script, version: str) -> str:
        settings, known = self.job.settings, {}
        if not self.finding.reads_onnx:
            model = next(n for n in ast.parse(self.job.model).body if getattr(n, "name", "") == "model")
            known = {} if model.args.defaults else {"model.__defaults__": None}  # type: ignore[attr-defined]
        definitions, run = script.straight("outputs", "model, inputs", settings, known)
        parts = [self._model(), self._inputs()]
        if self.finding.status == protocol.ERROR and settings.optimise and not script.baseline_may_throw:
            control = script.straight("outputs", "model, inputs", settings._replace(optimise=False), known)
            parts += [control[0], f"# Without optimisation, it runs.\n{control[1]}"]
        parts.append(definitions)
        if self.finding.status == protocol.OK:
            parts += [run, self._check()]
        else:
            parts.append(failing(run, self.finding.status, self.finding.patience))
        if self.reads_archive:
            parts.insert(
                0, 'from pathlib import Path\narchive = np.load(Path(__file__).with_name("repro.npz"))'
            )
        imports, body = split_imports(
            "\n\n".join(["import numpy as np", *filter(None, map(str.strip, parts))])
        )
        if settings.target == "cuda" and "import torch" in imports:
            body = f'torch.set_default_device("cuda")\n{body}'
        return short_script(f"{Path(self.finding.backend).name} {version}", imports, body)

    def _array(self, name: str, values: Array) -> str:
        text = literal(values, _MOST_VALUES)
        self.reads_archive |= text is None
        return text or f'archive["{name}"]'

    def _model(self) -> str:
        if not self.finding.reads_onnx:
            data = [f'"{name}": {self._array(name, values)}' for name, values in self.job.data.items()]
            return (f"data = {{{', '.join(data)}}}\n" if data else "") + self.job.model.decode()
        if text := _onnx_text(self.job.model):
            return f'import onnx\nmodel = onnx.parser.parse_model("""\n{text}\n""").SerializeToString()'
        return 'from pathlib import Path\nmodel = Path(__file__).with_name("model.onnx").read_bytes()'

    def _inputs(self) -> str:
        entries = (input_entry(x, self._array(f"input{i}", x.values)) for i, x in enumerate(self.job.inputs))
        lines = "".join(f"    {entry}\n" for entry in entries)
        return f"inputs = {{\n{lines}}}" if lines else "inputs = {}"

    def _check(self) -> str:
        """Of the first output that is wrong: all of it, or its first wrong elements."""
        expected, seen = self.finding.expected, self.finding.seen
        if len(seen) != len(expected):
            return f'print(len(outputs), "outputs")\nsys.exit(0 if len(outputs) == {len(expected)} else 1)'
        for i, (bounds, y) in enumerate(zip(expected, seen)):
            actual = f"outputs[{i}]"
            if y.dtype == BFLOAT16:
                actual = f"({actual}.astype(np.uint32) << 16).view(np.float32)"
            values = bounds.values
            if (widened(y).dtype, y.shape) != (values.dtype, values.shape):
                return _verdict(
                    f"{actual}.dtype.name, {actual}.shape", f"{values.dtype.name!r}, {values.shape}"
                )
            if not bounds.admit(y):
                simple = bounds.with_one_tolerance()
                if values.size <= _MOST_EXPECTED and bounds.compared.all() and not simple.admit(y):
                    return _comparison(actual, values, simple.tolerance)
                places = np.flatnonzero(bounds.missed_by(y))[:4]
                return _comparison(
                    f"{actual}.flat[{places.tolist()}]", values.flat[places], bounds.tolerance.flat[places]
                )
        return self._check_of_inputs()

    def _check_of_inputs(self) -> str:
        wanted = [
            f"outputs[{x.updated_by}]" if x.updated_by >= 0 else self._array(f"input{i}", x.values)
            for i, x in enumerate(self.job.inputs)
        ]
        is_same = "all(a.tobytes() == b.tobytes() for a, b in zip(actual, expected))"
        return _verdict("list(inputs.values())  # After the call.", f"[{', '.join(wanted)}]", is_same)


def _verdict(actual: str, expected: str, is_right: str = "actual == expected") -> str:
    shown = 'print("expected:", expected, "\\nactual:  ", actual)'
    return f"actual = {actual}\nexpected = {expected}\n{shown}\nsys.exit(0 if {is_right} else 1)"


def _comparison(actual: str, values: Array, tolerance: Array) -> str:
    is_right = "np.array_equal(actual, expected)"
    if values.dtype.kind == "f" or tolerance.any():
        is_right = f"np.allclose(actual, expected, 0, {items(tolerance[()])}, equal_nan=True)"
    return _verdict(actual, literal(values, _MOST_EXPECTED) or "", is_right)
