"""Other ways to write an ONNX model: valid by ONNX's own checker, and kept by a finding that needs one."""

import json
import subprocess
import sys

import onnx

from harness import CommandLineTest

# It counts a negative axis from the wrong end, and refuses symbolic sizes.
AXIS_DRIVER = """
import onnx, onnxruntime

def run(model, inputs, settings):
    proto = onnx.load_from_string(model)
    if any(size.dim_param for x in proto.graph.input for size in x.type.tensor_type.shape.dim):
        raise NotImplementedError("symbolic sizes")
    for node in proto.graph.node:
        for attribute in node.attribute:
            if node.op_type == "Softmax" and settings.optimise and attribute.i < 0:
                attribute.i = -1 - attribute.i
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(proto.SerializeToString(), options).run(None, inputs)
"""


class Spellings(CommandLineTest):
    def test_every_spelling_gives_valid_models(self):
        forms = "negative-axes, implied-values, synonyms, symbolic-sizes"
        seen = set()
        for opset in (17, 18, 23):
            spellings = f"model.spellings=[{forms}, opset-{opset}]"
            self.isomer("gen", f"mgen.save={opset}", "mgen.count=400", f"mgen.seed={opset}", spellings)
            for path in self.folder.glob(f"{opset}/*/model.onnx"):
                model = onnx.load(path)
                operators = {node.op_type for node in model.graph.node}
                # A bit cast, and some dtypes of quantisers, need a later one.
                if not operators & {"BitCast", "QuantizeLinear", "DequantizeLinear", "If", "Loop", "Scan"}:
                    self.assertEqual(model.opset_import[0].version, opset)
                onnx.checker.check_model(model, full_check=True)
                seen |= operators
        self.assertLessEqual({"Einsum", "Sum", "ScatterND", "RMSNormalization"}, seen)

    def test_a_finding_keeps_only_the_spelling_that_it_needs(self):
        settings = [word for word in self.faulty_backend() if not word.startswith("mgen.include")]
        (self.folder / "faulty.py").write_text(AXIS_DRIVER)
        self.isomer("fuzz", "fuzz.root=out", "fuzz.cases=60", "mgen.include=[softmax, add]", *settings)
        summary = self.summary("out")
        self.assertEqual(summary["unsupported"], 0)
        [finding] = [each for each in summary["findings"] if each["kind"] != "disputed"]
        folder = self.folder / "out" / finding["dir"]
        self.assertEqual(json.loads((folder / "finding.json").read_text())["spellings"], ["negative-axes"])
        self.assertIn("written with negative-axes", (folder / "report.md").read_text())
        self.assertEqual(
            subprocess.run([sys.executable, folder / "repro.py"], capture_output=True).returncode, 1
        )
        self.isomer("replay", folder, status=1)
        self.isomer("replay", folder, "model.spellings=[]")

    def test_an_unknown_spelling_is_refused(self):
        said = self.isomer("gen", "mgen.save=out", "model.spellings=[opset-19]", status=2)
        self.assertIn("did you mean 'opset-1", said)
