"""Wrong results from the compilers' trackers, which `isomer run` must report on an affected version."""

import json
import os
import subprocess

import numpy as np
import onnx.parser

from harness import CommandLineTest

RANDOM = np.random.default_rng(0)


def floats(*shape):
    return RANDOM.standard_normal(shape).astype(np.float32)


class KnownBugs(CommandLineTest):
    def check(self, model, inputs, *words):
        np.savez(self.folder / "inputs.npz", **inputs)
        self.isomer("run", f"model.path={model}", "cmp.raw_input=inputs.npz", "cmp.save=out", *words)
        self.assertEqual([finding["kind"] for finding in self.summary("out")["findings"]], ["wrong-result"])


class OnnxRuntime(KnownBugs):
    def check_model(self, text, **inputs):
        python = os.environ.get("ISOMER_OLD_ONNXRUNTIME")
        if not python:
            self.skipTest("ONNX Runtime 1.24.2 is not installed")
        model = onnx.parser.parse_model('<ir_version: 8, opset_import: ["" : 17]> bug ' + text)
        onnx.save(model, self.folder / "model.onnx")
        self.check("model.onnx", inputs, f"backend.python={python}", "rewrite.enabled=false")

    def test_32228_identity_transpose_before_matmul(self):
        self.check_model(
            """(float[3,3] x, float[3,3] w, float[3,3] b) => (float[3,3] y) {
                t = Transpose<perm=[0,1]>(x)  m = MatMul(t, w)  y = Add(m, b) }""",
            x=floats(3, 3),
            w=floats(3, 3),
            b=floats(3, 3),
        )

    def test_28089_cast_to_int_then_bool(self):
        self.check_model(
            "(float[4] x) => (bool[4] y) { i = Cast<to=6>(x)  y = Cast<to=9>(i) }",
            x=np.array([0.5, -0.75, 0, 3], np.float32),
        )

    def test_25280_max_of_large_int64(self):
        self.check_model(
            "(int64[8] a, int64[8] b) => (int64[8] y) { y = Max(a, b) }",
            a=RANDOM.integers(2**31, 2**32, 8),
            b=np.arange(8),
        )

    def test_24737_zero_pad_before_max_pool(self):
        self.check_model(
            """(float[1,1,4,4] x) => (float[1,1,4,4] y) <int64[8] pads = {0,0,1,1,0,0,1,1}> {
                p = Pad(x, pads)  y = MaxPool<kernel_shape=[3,3]>(p) }""",
            x=-1 - abs(floats(1, 1, 4, 4)),
        )

    def test_29196_rms_norm_with_exponent_4(self):
        self.check_model(
            """(float[2,4] x) => (float[2,4] y)
            <float four = {4}, float e = {0.00001}, float[4] w = {1,2,3,4}> {
                p = Pow(x, four)  m = ReduceMean<axes=[-1]>(p)  a = Add(m, e)  s = Sqrt(a)
                d = Div(x, s)  y = Mul(d, w) }""",
            x=floats(2, 4),
        )


class Inductor(KnownBugs):
    def check_graph(self, inputs, nodes, *words, **output):
        """`nodes` are (operator, operands, attributes), numbered on from the inputs."""
        leaves = [
            {"op": "input", "name": name, "type": f"{x.dtype}{list(x.shape)}"} for name, x in inputs.items()
        ]
        listed = leaves + [
            {"op": op, "operands": operands, "attributes": more} for op, operands, more in nodes
        ]
        graph = {"format": 1, "nodes": listed, "outputs": [{"node": len(listed) - 1, **output}]}
        (self.folder / "graph.json").write_text(json.dumps(graph))
        self.check("graph.json", inputs, "backend.type=pt2", "rewrite.enabled=false", "reduce.time=0", *words)

    def test_197739_argmin_of_a_transposed_sum(self):
        self.check_graph(
            {"a": np.array([[3, 0, 4], [5, 6, 7]], np.float32)},
            [
                ("transpose", [0], {"perm": [1, 0]}),
                ("scalar", [], {"value": 2, "dtype": "float32"}),
                ("add", [1, 2], {}),
                ("flatten", [3], {"first": 0, "last": 1}),
                ("argmin", [4], {"axis": 0, "keepdims": False}),
            ],
        )

    def test_191499_amin_of_int8(self):
        self.check_graph(
            {"a": np.arange(7, 47, dtype=np.int8)}, [("reduce_min", [0], {"axes": [0], "keepdims": False})]
        )

    def test_197829_shift_in_place(self):
        self.check_graph(
            {"a": floats(100)},
            [
                ("slice", [0], {"axis": 0, "start": 0, "end": 99, "step": 1}),
                ("slice_update", [0, 1], {"axis": 0, "start": 1, "end": 100, "step": 1}),
            ],
            updates=0,
        )

    def test_194062_full_of_a_dynamic_size(self):
        self.check_graph(
            {"a": floats(5)},
            [
                ("full_of_size", [0], {"axis": 0, "dtype": "bool", "shape": [4]}),
                ("cast", [1], {"dtype": "int64"}),
                ("reduce_sum", [2], {"axes": [0], "keepdims": False}),
            ],
            "backend.dynamic=true",
        )
        summary = self.summary("out")
        script = self.folder / "out" / summary["findings"][0]["dir"] / "repro.py"
        self.assertIn("at_other_sizes", script.read_text())
        done = subprocess.run(
            [summary["backend"]["python"], script],
            env={**os.environ, "TORCH_LOGS": "recompiles", "TORCHINDUCTOR_VEC_ISA_OK": "1"},
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertNotIn("Recompiling", done.stderr, "one compiled graph must serve both sizes")

    def test_195320_attention_on_permuted_inputs(self):
        self.check_graph(
            {name: floats(2, 4, 4, 8) for name in "qkv"},
            [
                ("transpose", [0], {"perm": [0, 2, 1, 3]}),
                ("transpose", [1], {"perm": [0, 2, 3, 1]}),
                ("transpose", [2], {"perm": [0, 2, 1, 3]}),
                ("matmul", [3, 4], {}),
                ("scalar", [], {"value": 0.25, "dtype": "float32"}),
                ("mul", [6, 7], {}),
                ("softmax", [8], {"axis": 3}),
                ("matmul", [9, 5], {}),
            ],
        )


class Scales(KnownBugs):
    def listed_as(self, zero_point_type):
        model = onnx.parser.parse_model(f"""<ir_version: 9, opset_import: ["" : 20]>
            bug (float[2] x) => (float[2] y) <float scale = {{-0.5}}, {zero_point_type} zero = {{0}}> {{
                r = Relu(x)  q = QuantizeLinear(r, scale, zero)  y = Cast<to=1>(q) }}""")
        onnx.save(model, self.folder / "model.onnx")
        self.check("model.onnx", {"x": np.array([-1, 2], np.float32)}, "rewrite.enabled=false")
        folder = self.folder / "out" / self.summary("out")["findings"][0]["dir"]
        return json.loads((folder / "finding.json").read_text())["listed"]

    def test_a_failure_that_needs_a_negative_scale_is_named_as_that_limit(self):
        self.assertEqual(self.listed_as("uint8"), "onnxruntime/relu-negative-scale")

    def test_a_negative_scale_hides_no_bug_that_a_positive_one_has_too(self):
        self.assertEqual(self.listed_as("float8e5m2"), "onnxruntime/relu-quantize-type")
