"""The backends that the conformance suite cannot speak for: the native worker, and a user's driver."""

import os
import subprocess
import sys
from pathlib import Path

from harness import REPOSITORY, CommandLineTest

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "isomer"
TORCH_PYTHON = CACHE / "envs/torchjit/bin/python"


class Backends(CommandLineTest):
    def reproduces(self, python: Path, finding: Path) -> bool:
        return subprocess.run([python, finding / "repro.py"], capture_output=True).returncode == 1

    def test_the_example_driver_is_caught_and_its_pass_named(self) -> None:
        self.isomer(
            "fuzz",
            f"backend.type={REPOSITORY / 'examples/driver.py'}",
            f"backend.python={sys.executable}",
            "mgen.include=[abs, tanh, relu, add]",
            "mgen.dtype_choices=[f32]",
            "fuzz.seed=1",
            "fuzz.cases=200",
            "fuzz.root=c",
        )
        (finding,) = (each for each in self.summary("c")["findings"] if each["kind"] == "wrong-result")
        self.assertEqual((finding["ops"], finding["pass"]), (["tanh", "abs"], "drop-abs"))
        self.assertTrue(self.reproduces(Path(sys.executable), self.folder / "c" / finding["dir"]))

    def test_torchjit_counts_fused_graphs_only_when_it_optimises(self) -> None:
        campaign = [
            "fuzz",
            "backend.type=torchjit",
            "fuzz.seed=1",
            "fuzz.cases=30",
            "mgen.dtype_choices=[f32]",
        ]
        campaign += ["mgen.include=[linear, relu, sigmoid]", "mgen.rank_choices=[2]"]
        self.isomer(*campaign, "fuzz.root=on")
        self.isomer(*campaign, "fuzz.root=off", "backend.optmax=false")
        summary = self.summary("on")
        self.assertEqual(summary["backend"]["python"], "")
        self.assertTrue(0 < summary["graphs_fused"] <= summary["graphs_compiled"])
        self.assertNotIn("graphs_fused", self.summary("off"))

    def test_a_finding_of_the_native_worker_shows_from_python(self) -> None:
        """oneDNN's fuser throws on sums of tensors of rank 0."""
        self.isomer(
            "fuzz",
            "backend.type=torchjit",
            "mgen.include=[add]",
            "mgen.dtype_choices=[f32]",
            "mgen.rank_choices=[0]",
            "fuzz.seed=1",
            "fuzz.cases=5",
            "fuzz.root=c",
        )
        finding = self.summary("c")["findings"][0]
        self.assertEqual(finding["pass"], "oneDNN fuser")
        self.assertTrue(self.reproduces(TORCH_PYTHON, self.folder / "c" / finding["dir"]))

    def test_a_missing_framework_says_how_to_get_it(self) -> None:
        campaign = ["fuzz", "fuzz.cases=1", "fuzz.root=c"]
        said = self.isomer(*campaign, "backend.type=torchjit", status=2, env={"ISOMER_TORCHJIT": "./none"})
        self.assertIn("-DISOMER_BUILD_TORCHJIT=ON", said)
        for backend in ("tvm", "openvino", "iree", "hidet"):
            with self.subTest(backend):
                words = [f"backend.type={backend}", f"backend.python={sys.executable}"]
                self.assertIn("pip install", self.isomer(*campaign, *words, status=2))

    def test_torchjit_refuses_cuda_without_a_gpu(self) -> None:
        words = ["fuzz", "fuzz.cases=1", "fuzz.root=c", "backend.type=torchjit", "backend.target=cuda"]
        self.assertIn("needs a GPU", self.isomer(*words, status=2, env={"CUDA_VISIBLE_DEVICES": ""}))
