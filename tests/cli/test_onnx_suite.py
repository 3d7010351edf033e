"""The onnx package's own test cases, through `isomer run`."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases

from harness import ISOMER, CommandLineTest

DATA = Path(onnx.__file__).parent / "backend/test/data"

# Rounding decides these results, and the suite's tolerance allows only one outcome: a quotient at an exact
# half, log(1 + 1e-17) spelt out in float64, and zeros that the suite's own transform leaves at 2e-7. Their
# expected values must lie within the reference's bounds.
ROUNDING_DECIDES = re.compile(
    r"test_(dynamicquantizelinear(_expanded)?|logsoftmax_small_log_probability_float64.*_expanded.*|"
    r"dft_inverse(_opset19)?)$"
)


def as_array(value: Any) -> Any:
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else np.asarray(value)


def is_close(actual: Any, expected: Any, rtol: float, atol: float) -> bool:
    """As the suite's own runner judges."""
    if expected.dtype.name == "bfloat16":
        expected, rtol = expected.astype(np.float32), max(rtol, 2**-6)
    elif expected.dtype.type.__module__ == "ml_dtypes":  # Saved in a dtype that NumPy has.
        expected = expected.astype(np.float32 if "float" in expected.dtype.name else np.int8)
    if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
        return False
    if expected.dtype.kind != "f":
        return bool(np.array_equal(actual, expected))
    return bool(np.allclose(actual.astype(float), expected.astype(float), rtol, atol, equal_nan=True))


def outcome(case: Any) -> str:
    """One of "passed", "refused" and what went wrong."""
    graph = case.model.graph
    if not all(value.type.HasField("tensor_type") for value in [*graph.input, *graph.output]):
        return "refused"
    if any(node.op_type.startswith("Random") for node in graph.node):
        return "refused"  # The suite expects draws of its own.
    given, results = case.data_sets[0]
    inputs = {value.name: as_array(data) for value, data in zip(graph.input, given, strict=False)}
    expected = {value.name: as_array(data) for value, data in zip(graph.output, results, strict=False)}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        onnx.save(case.model, folder / "model.onnx")
        np.savez_compressed(folder / "in.npz", **inputs)
        words = ["run", "backend.type=reference", "model.path=model.onnx", "cmp.raw_input=in.npz"]
        words += ["cmp.save=out", "rewrite.enabled=false", "cmp.bug_presence=crash"]
        by_bounds = ROUNDING_DECIDES.match(case.name)
        if by_bounds:
            np.savez(folder / "oracle.npz", **expected)
            words.append("cmp.oracle=oracle.npz")
        done = subprocess.run([ISOMER, *words], cwd=folder, capture_output=True, text=True, check=False)
        # Where Isomer would judge no compiler, the suite still judges the reference.
        is_unchecked = " was checked: " in done.stderr and not by_bounds
        if done.returncode == 2 and not is_unchecked:
            return "refused"
        if done.returncode == 1 or not (folder / "out/outputs.npz").exists():
            return done.stdout + done.stderr
        with np.load(folder / "out/outputs.npz") as actual:
            right = all(is_close(actual[key], value, case.rtol, case.atol) for key, value in expected.items())
        return "passed" if right or by_bounds else "wrong"


class NodeTests(unittest.TestCase):
    def test_the_reference_passes_most_and_is_wrong_on_none(self) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            cases = collect_testcases(None)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outcomes = dict(zip((case.name for case in cases), pool.map(outcome, cases), strict=True))
        self.assertEqual(
            {name: text for name, text in outcomes.items() if text not in {"passed", "refused"}}, {}
        )
        self.assertGreaterEqual(list(outcomes.values()).count("passed"), 1850)


class LightModels(CommandLineTest):
    def test_they_import_whole_and_their_variants_agree_on_onnx_runtime(self) -> None:
        models = sorted((DATA / "light").glob("*.onnx"))
        self.assertEqual(len(models), 9)
        for model in models:
            with self.subTest(model.stem):
                settings = [f"backend.python={sys.executable}", "cmp.pieces=3", "cmp.save=out"]
                said = self.isomer("run", f"model.path={model}", *settings)
                self.assertNotIn("opaque", said)
                self.assertGreater(self.summary("out")["pairs"], 0)
                self.assertEqual(
                    (self.summary("out")["findings"], self.summary("out")["self_errors"]), ([], 0)
                )
