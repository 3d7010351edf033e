"""Users' PyTorch programs, under torch.compile."""

import json
import subprocess
from pathlib import Path

from harness import CommandLineTest

# Each is a bug of PyTorch 2.14.1, with words of the verdict on it.
WRONG = {
    "values": (
        "def model(a, b): return {'quotient': a // b}\ninputs = (torch.tensor([1.0]), torch.tensor([0.1]))",
        "output['quotient'] differs in 1 of 1 elements: at [0] it is 10, where eager gives 9",
    ),
    "aliasing": (
        "def model(x): return x + 0\ninputs = (torch.ones(5),)",
        "output shares its storage with inputs[0], which in eager it does not",
    ),
}

# The compiler is right on these, and the program itself does something else when it is compiled.
PLANTED = {
    "x[1:].add_(1) if compiling() else None; return x.sin()": "inputs[0] is changed, where eager",
    "return x.sin().double() if compiling() else x.sin()": "is float64[4], where eager gives float32[4]",
    "return x.sin() * (1.0001 if compiling() else 1)": "output differs in 4 of 4 elements",
}

SOUND = """
class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        nn = torch.nn
        self.layers = nn.Sequential(nn.Linear(8, 16), nn.BatchNorm1d(16), nn.GELU(), nn.Dropout(0.2))

    def forward(self, x, more, scale):
        more["counts"][1:].add_(1)
        y = self.layers(x) * scale
        print("a graph break")
        low = (y.bfloat16() * 3 + 1).tanh()
        return y, [more["counts"][:2], more["counts"].argmax(), None], low, (low * 4).floor(), y.sum().item()

model = Model()
inputs = [(torch.randn(n, 8), {"counts": torch.tensor([3, 2, 2])}, n / 4) for n in (5, 6)]
"""


class Programs(CommandLineTest):
    def check(self, text, *words, status):
        (self.folder / "mine.py").write_text("import torch\n" + text)
        settings = ["model.path=mine.py", "cmp.save=out", "cmp.bug_presence=crash", "reduce.time=0s"]
        return self.isomer("run", *settings, *words, status=status)

    def test_real_bugs_give_findings_that_replay_and_reproduce(self):
        for text, words in WRONG.values():
            self.assertIn(words, self.check(text, status=1))
        summary = self.summary("out")
        (finding,) = summary["findings"]
        self.assertIn("shares its storage", (self.folder / "out/report.html").read_text())
        self.assertIn("still shows", self.isomer("replay", "out", status=1))
        script = [summary["backend"]["python"], self.folder / "out" / finding["dir"] / "repro.py"]
        self.assertEqual(subprocess.run(script, capture_output=True, check=False).returncode, 1)

    def test_changed_inputs_dtypes_and_small_errors_are_seen(self):
        for body, words in PLANTED.items():
            with self.subTest(body):
                text = f"def model(x): {body}\ninputs = (torch.rand(4),)"
                self.assertIn(words, self.check("compiling = torch.compiler.is_compiling\n" + text, status=1))

    def test_a_sound_module_passes_with_its_buffers_and_gradients(self):
        said = self.check(SOUND, "mgen.grad_check=true", status=0)
        self.assertRegex(said, r"program \(2 calls, \d+ compiled graphs\): (ok|partly checked)")
        self.assertIn("A graph break left part of it uncompiled", said)

    def test_a_program_that_cannot_be_judged_says_why(self):
        self.assertIn(
            "a tuple of arguments", self.check("model = torch.sin\ninputs = torch.ones(2)", status=2)
        )
        self.assertRegex(
            self.check("def model(): 1 / 0\ninputs = ()", status=2), r"ZeroDivisionError.*\(line 2\)"
        )
        self.assertIn("pt2 and xla do", self.check("", "backend.type=onnxruntime", status=2))

    def test_an_exported_model_reads_its_large_bfloat16_constant(self):
        nodes = [
            {"op": "input", "name": "x", "type": "bf16[20]"},
            {"op": "constant", "type": "bf16[20]", "data": list(range(20))},
            {"op": "add", "operands": [0, 1]},
        ]
        (self.folder / "graph.json").write_text(
            json.dumps({"format": 1, "nodes": nodes, "outputs": [{"node": 2}]})
        )
        self.isomer("rewrite", "model.path=graph.json", "model.type=torch", "mgen.save=written")
        model = f"model = runpy.run_path({str(Path(self.folder, 'written/simplest/model.py'))!r})['model']"
        check = "assert model(torch.ones(20).bfloat16())[0].tolist() == list(range(1, 21))"
        self.check(f"import runpy\n{model}\n{check}\ninputs = (torch.ones(20).bfloat16(),)", status=0)
