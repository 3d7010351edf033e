"""Users' models: opaque nodes, old opsets, external data, and files that are not what they should be."""

import json
import sys
from typing import Any

import numpy as np
import onnx
import onnx.parser

from harness import FAULTY_DRIVER, CommandLineTest

RESHAPE = "(float[N, 6] x, int64[2] shape) => (float[A, B] y) { r = Reshape(x, shape)  y = Relu(r) }"
WEIGHTED = "(float[2] x) => (float[2] y) <float[2] w = {3, 4}> { y = Mul(x, w) }"
QUANTISED = """(float[4, 2] x) => (float[2, 2] y)
  <float s = {0.125}, uint8 z = {128}, uint8[4, 2] w = {120, 140, 131, 117, 125, 133, 136, 122}> {
    t = Transpose(x)  q = QuantizeLinear(t, s, z)  a = DequantizeLinear(q, s, z)
    b = DequantizeLinear(w, s, z)
    m = MatMul(a, b)  r = QuantizeLinear(m, s, z)  y = DequantizeLinear(r, s, z) }"""

# Each has an opaque node whose form or meaning differs in the opset of the variants.
OPAQUE = {
    "subgraphs that use outer values": (
        11,
        """(float[2, 4] x, bool c) => (float[2, 4] y) {
             r = Relu(x)
             i = If(c) <
               then_branch = t() => (float[2, 4] a) {
                 u = Unsqueeze<axes = [0]>(r)  m = ReduceMax<axes = [0], keepdims = 0>(u)
                 p, q = Split<axis = 1>(m)  j = Concat<axis = 1>(q, p)
                 n = Transpose(j)  g = MatMul(j, n)  d = Det(g)  a = Mul(j, d) },
               else_branch = e() => (float[2, 4] b) { s = ReduceSum<axes = [1]>(r)  b = Sub(x, s) }>
             y = Add(i, r) }""",
    ),
    "several results, of a size that the data decides": (
        11,
        """(int64[9] x) => (int64[N] y, int64[N] counts) {
             a = Add(x, x)  u, first, inverse, counts = Unique(a)  y = Mul(u, counts) }""",
    ),
    "renamed modes": (
        16,
        """(float[1, 1, 3, 3] x, float[1, 2, 2, 2] g) => (float[1, 1, 2, 2] y) {
             s = GridSample<mode = "bilinear">(x, g)  y = Add(s, s) }""",
    ),
    "a retired operator": (
        7,
        """(float[1, 1, 3, 3] x) => (float[1, 1, 6, 6] y) {
             s = Upsample<mode = "linear", scales = [1.0, 1.0, 2.0, 2.0]>(x)  y = Add(s, s) }""",
    ),
    "another domain, after a function": (
        17,
        """(float[3, 3] x) => (float[3, 3] y) {
             d = local.Twice(x)  m = com.microsoft.FusedMatMul<transA = 1>(d, x)  y = Add(m, x) }
           <domain: "local", opset_import: ["": 17]> Twice(a) => (b) { b = Add(a, a) }""",
    ),
    "a newer opset": (
        22,
        "(float[2, 3, 3] x) => (float[2] y) { d = Det(x)  y = Add(d, d) }",
    ),
}


class Models(CommandLineTest):
    def write(self, text: str, opset: int = 17) -> Any:
        opsets = f'"": {opset}, "com.microsoft": 1, "local": 1'
        model = onnx.parser.parse_model(f"<ir_version: 8, opset_import: [{opsets}]> g {text}")
        onnx.save(model, self.folder / "m.onnx")
        return model

    def check(self, *words: str, status: int = 0, backend: str = "onnxruntime") -> str:
        settings = [f"backend.type={backend}", f"backend.python={sys.executable}", "cmp.bug_presence=crash"]
        return str(self.isomer("run", "model.path=m.onnx", "cmp.save=out", *settings, *words, status=status))

    def output(self) -> Any:
        with np.load(self.folder / "out/outputs.npz") as arrays:
            return arrays["y"]

    def test_arrays_settle_open_sizes_and_shape_operands(self) -> None:
        self.write(RESHAPE)
        self.assertIn("needs the value of input 'shape'", self.check(status=2))
        x = np.asfortranarray(np.arange(-15, 15, dtype=">f4").reshape(5, 6))
        np.savez_compressed(self.folder / "in.npz", x=x, shape=[-1, 10])
        for backend in ("reference", "onnxruntime"):
            self.check("cmp.raw_input=in.npz", backend=backend)
            np.testing.assert_array_equal(self.output(), np.maximum(x, 0).reshape(3, 10))

    def test_an_opset_that_the_backend_has_dropped_is_restated(self) -> None:
        self.write(
            "(float[2, 3] a, float[2] b) => (float[2, 3] y) { y = Add<broadcast = 1, axis = 0>(a, b) }", 6
        )
        np.savez(self.folder / "in.npz", a=np.ones((2, 3)), b=[1, 2])
        self.assertIn("no kernels for the model as written", self.check("cmp.raw_input=in.npz"))
        self.assertEqual(self.output().tolist(), [[2, 2, 2], [3, 3, 3]])

    def test_variants_keep_opaque_nodes_and_agree(self) -> None:
        for name, (opset, text) in OPAQUE.items():
            with self.subTest(name):
                self.write(text, opset)
                said = self.check("fuzz.random_num=3")
                self.assertIn("Kept opaque", said)
                self.assertNotIn("unsupported:", said)
                self.assertGreater(self.summary("out")["pairs"], 0)

    def test_what_cannot_stay_opaque_is_named(self) -> None:
        self.write(OPAQUE["a newer opset"][1])
        self.assertRegex(self.check(status=2, backend="reference"), "Det .*reference does not run ONNX")
        self.write("(float[2] x) => (float[2] y) { n = Bernoulli(x)  y = Add(x, n) }")
        self.assertIn("Bernoulli draws random numbers", self.check(status=2))
        self.write("(float[2] x) => (float[2] y) { n = local.Unheard(x)  y = Add(x, n) }")
        self.assertIn("local.Unheard", self.check(status=2))
        self.write("(complex64[2] x) => (complex64[2] y) { y = Identity(x) }")
        self.assertIn("input 'x': Isomer lacks the dtype complex64", self.check(status=2))

    def test_a_quantised_model_gets_variants_and_pieces_and_is_told_its_session(self) -> None:
        self.write(QUANTISED)
        said = self.check("fuzz.random_num=8")
        self.assertIn("session.x64quantprecision=1", said)
        self.assertRegex(said, r"pieces: [1-9]\d* checked, 0 failed")
        self.assertGreater(self.summary("out")["pairs"], 0)

    def test_pieces_do_not_clear_an_oracle_that_the_whole_cannot_confirm(self) -> None:
        self.write(QUANTISED)
        np.savez(self.folder / "in.npz", x=np.linspace(-1, 1, 8).reshape(4, 2))
        self.check("cmp.raw_input=in.npz", "rewrite.enabled=false")
        np.savez(self.folder / "oracle.npz", y=self.output() + 0.25)
        said = self.check("cmp.raw_input=in.npz", "cmp.oracle=oracle.npz", "rewrite.enabled=false", status=2)
        self.assertIn("the oracle could not be confirmed", said)

    def test_the_findings_of_a_run_can_start_a_campaign(self) -> None:
        self.write("(float[2] a, float[2] b) => (float[2] y) { y = Sub(a, b) }")
        backend = self.faulty_backend()
        self.isomer("run", "model.path=m.onnx", "cmp.save=out", *backend[:2])
        self.isomer("fuzz", "fuzz.root=next", "fuzz.corpus=[out]", "fuzz.cases=10", *backend)
        self.assertEqual(self.summary("next")["case_kinds"]["seed"], 1)

    def test_a_fault_of_one_opset_is_found_and_replayed(self) -> None:
        only_at_9 = FAULTY_DRIVER.replace('== "Sub"', '== "Sub" and proto.opset_import[0].version == 9')
        (self.folder / "faulty.py").write_text(only_at_9)
        self.write("(float[4] a, float[4] b) => (float[4] y) { d = Sub(a, b)  y = Neg(d) }", 9)
        self.check(status=1, backend="faulty.py")
        (finding,) = self.summary("out")["findings"]
        self.assertIn("source", json.loads((self.folder / "out" / finding["dir"] / "graph.json").read_text()))
        self.isomer("replay", f"out/{finding['dir']}", status=1)

    def test_external_data_is_read_from_the_models_folder_only(self) -> None:
        model = self.write(WEIGHTED)
        weight = model.graph.initializer[0]
        weight.CopyFrom(onnx.numpy_helper.from_array(np.float32([3, 4]), "w"))
        (self.folder / "inner").mkdir()
        onnx.save(
            model, self.folder / "inner/m.onnx", save_as_external_data=True, location="w", size_threshold=0
        )
        np.savez(self.folder / "in.npz", x=np.float32([1, 2]))
        run = ["run", "model.path=inner/m.onnx", f"backend.python={sys.executable}", "cmp.raw_input=in.npz"]
        self.isomer(*run, "cmp.save=out")
        self.assertEqual(self.output().tolist(), [3, 8])

        (self.folder / "outer").write_bytes(bytes(8))
        (self.folder / "inner/link").symlink_to("../outer")
        (self.folder / "inner/short").write_bytes(bytes(5))
        outside = "outside the model's folder"
        causes = {"../outer": outside, str(self.folder / "outer"): outside, "link": outside}
        for location, cause in {**causes, "short": "cut short", "none": "No such file"}.items():
            weight.external_data[0].value = location
            (self.folder / "inner/m.onnx").write_bytes(model.SerializeToString())
            self.assertIn(cause, self.isomer(*run, status=2))

    def test_bad_files_are_refused_with_the_cause(self) -> None:
        whole = self.write(WEIGHTED).SerializeToString()
        np.savez(self.folder / "in.npz", x=np.zeros(2, np.complex64))
        self.assertIn("array 'x': its dtype is complex64", self.check("cmp.raw_input=in.npz", status=2))
        for data, cause in {
            whole[:40]: "cut short",
            b"": "no graph",
            b"version https://git-lfs": "LFS",
        }.items():
            (self.folder / "m.onnx").write_bytes(data)
            self.assertIn(cause, self.check(status=2))
        for opset in (5, 99):
            self.write(WEIGHTED, opset)
            self.assertIn(f"opset {opset}", self.check(status=2))
        self.write("(float[2] x) => (float[2] y) { y = Relu(z) }")
        self.assertIn("gives 'z'", self.check(status=2))
        self.write("(float[100000, 100000] x) => (float[] y) { y = Relu(x) }")
        self.assertIn("over the limit", self.check(status=2))
