"""Inductor's modes, campaigns over generated programs, and programs as graphs."""

import json
import os
import subprocess
import tempfile

import numpy as np

from harness import CACHE, REPOSITORY, CommandLineTest

PYTHON = CACHE / "envs/pt2/bin/python"
BACKENDS = REPOSITORY / "include/isomer/impl/backends"

# It writes what eager gives beside itself.
EVERY_TRANSLATION = """
import numpy, torch
import torch.nn.functional as F

def model(x, y, n, image, w):
    unit, mask, row, heads = x.sigmoid(), x > y, y[0], image.transpose(1, 2)
    updated = x.clone()
    updated[1:, ::2] += y[:-1, 1::2]
    updated[:2] = row
    functions = "reciprocal sqrt rsqrt exp log log2 erf sin cos tan asin acos atan sinh cosh tanh asinh atanh"
    return [
        *(getattr(torch, name)(unit) for name in functions.split()),
        *(f(3 * x) for f in (torch.floor, torch.ceil, torch.trunc, torch.sign, F.silu, F.hardswish, F.gelu)),
        *(f(x, y) for f in (torch.fmod, torch.remainder, torch.maximum, torch.minimum, torch.floor_divide)),
        *(f(n, 2) for f in (torch.eq, torch.ne, torch.lt, torch.le, torch.gt, torch.ge, torch.bitwise_xor)),
        *(n.div(-3, rounding_mode=mode) for mode in (None, "trunc", "floor")),
        *x.split([1, 5], -1), *y.chunk(3), *x.unbind(), updated, n % -3, n * 0.5, n < 2.5, ~n, 2 - x,
        x.add(n, alpha=3), unit**2.5, (1 + unit).acosh(), x.clamp(max=0.5), F.hardtanh(x), -x.abs().relu(),
        mask.logical_xor(n), x.where(mask, n), x.masked_fill(mask, 7), F.leaky_relu(x, 0.3), x.int(),
        x.sum(), mask.sum(0), x.mean(-1, True), x.amax((0, 1)), x.amin(0), x.argmax(), x.argmin(1, True),
        x.softmax(0), x.log_softmax(-1), x.tril(1), x.triu(-1), image.permute(3, 0, -2, 1).flatten(1),
        x[-1], x[:, -4:-1:2], row.expand(2, -1), torch.cat([x, n], -1), F.embedding(n.abs() % 4, x),
        x @ y.t(), F.linear(x, y, x[:, 0]), torch.addmm(x[0, :4], x, y.t(), beta=2, alpha=0.5),
        F.conv2d(image, w, row[:4], (2, 1), 1, 1, 2), F.max_pool2d(image, 3, 2, 1, ceil_mode=True),
        F.adaptive_avg_pool2d(image, 1), F.layer_norm(x, [6], row), F.gelu(x, approximate="tanh"),
        F.batch_norm(x, row, unit[0], bias=x[1], eps=0.1),
        F.scaled_dot_product_attention(heads, heads, heads.sin(), is_causal=True),
        F.scaled_dot_product_attention(heads, heads, heads, x[:, :4], scale=0.3),
    ]

torch.manual_seed(0)
inputs = *torch.randn(2, 4, 6), torch.randint(-9, 9, (4, 6)), torch.randn(1, 4, 6, 6), torch.randn(4, 2, 3, 3)
numpy.savez(__file__ + ".npz", *model(*inputs))
"""

# Inductor with a fault in its code for one operator.
WRONG_PRODUCT = """
import sys

if any(word.endswith(("worker.py", "repro.py")) for word in sys.orig_argv):
    from torch._inductor.codegen import cpp

    cpp.CppOverrides.mul = cpp.CppVecOverrides.mul = staticmethod(lambda a, b: a)
"""


class Inductor(CommandLineTest):
    def test_the_worker(self):
        folders = [BACKENDS / "pt2", BACKENDS / "worker", REPOSITORY / "tests/backends"]
        variables = {
            "PYTHONPATH": os.pathsep.join(map(str, folders)),
            "PATH": f"{PYTHON.parent}{os.pathsep}{os.environ['PATH']}",
            "ISOMER_CACHE": str(CACHE),
        }
        with tempfile.TemporaryDirectory() as scratch:  # Inductor cannot build under a path with a quote.
            done = subprocess.run(
                [PYTHON, "-B", "-m", "unittest", "pt2_worker"],
                env=os.environ | variables | {"TMPDIR": scratch},
                capture_output=True,
                text=True,
                check=False,
            )
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_program_and_its_graph_give_the_same_values(self):
        (self.folder / "mine.py").write_text(EVERY_TRANSLATION)
        said = self.isomer(
            "dump", "model.path=mine.py", "backend.type=reference", "dump.task=tensor", "dump.save=d"
        )
        self.assertNotIn("opaque", said)
        records = json.loads((self.folder / "d/dump.json").read_text())["records"]
        ours = [
            np.load(self.folder / "d/tensors" / r["file"]) for r in records if r["role"] == "model_output"
        ]
        eager = np.load(self.folder / "mine.py.npz")
        self.assertEqual(len(ours), len(eager))
        for value, name in zip(ours, eager):
            np.testing.assert_allclose(value, eager[name], 1e-4, 1e-5, err_msg=name, strict=True)

    def test_a_campaign_reduces_a_generated_program_and_resumes(self):
        (self.folder / "sitecustomize.py").write_text(WRONG_PRODUCT)
        # The planted code must not reach Inductor's caches.
        faulty = {f"TORCHINDUCTOR_{name}_CACHE": "0" for name in ("FX_GRAPH", "AUTOGRAD")}
        faulty |= {"PYTHONPATH": str(self.folder), "TORCHINDUCTOR_COMPILE_THREADS": "1"}
        words = ["backend.type=pt2", "mgen.programs=1", "backend.modes=[]", "fuzz.seed=1", "fuzz.root=c"]
        self.isomer("fuzz", *words, "fuzz.cases=2", env=faulty)
        self.isomer("fuzz", *words, "fuzz.cases=24", env=faulty)
        summary = self.summary("c")
        self.assertEqual((summary["cases"], summary["programs"]), (24, 24))
        finding = next(each for each in summary["findings"] if each["kind"] == "wrong-result")
        self.assertLessEqual(len(finding["ops"]), 2)
        folder = self.folder / "c" / finding["dir"]
        for variables, status in ((faulty, 1), (faulty | {"PYTHONPATH": ""}, 0)):
            done = subprocess.run([PYTHON, folder / "repro.py"], env=os.environ | variables, check=False)
            self.assertEqual(done.returncode, status)
