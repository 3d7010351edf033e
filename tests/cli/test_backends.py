"""The backends that the conformance suite cannot speak for: the native worker, and a user's driver."""

import subprocess
import sys
from pathlib import Path

from harness import CACHE, REPOSITORY, CommandLineTest

TORCH_PYTHON = CACHE / "envs/torchjit/bin/python"

# Notes each optimising session that is created or run.
COUNTING_SESSIONS = """
import onnxruntime as ort

class Counting(ort.InferenceSession):
    def __init__(self, model, options, *more, **named):
        super().__init__(model, options, *more, **named)
        if "disabled_optimizers" not in named:  # Those only find out which passes there are, or fired.
            self.note("c")

    def run(self, *arguments):
        self.note("r")
        return super().run(*arguments)

    def note(self, letter):
        with open("calls", "a") as calls:
            calls.write(letter * (self.get_session_options().graph_optimization_level.value > 0))

ort.InferenceSession = Counting
"""


class Backends(CommandLineTest):
    def reproduces(self, python: Path, finding: Path) -> bool:
        return subprocess.run([python, finding / "repro.py"], capture_output=True).returncode == 1

    def wrong_result_of(self, driver: Path):
        self.isomer(
            "fuzz",
            f"backend.type={driver}",
            f"backend.python={sys.executable}",
            "mgen.include=[abs, tanh, relu, add]",
            "mgen.dtype_choices=[f32]",
            "fuzz.seed=1",
            "fuzz.cases=200",
            "fuzz.root=c",
        )
        (finding,) = (each for each in self.summary("c")["findings"] if each["kind"] == "wrong-result")
        return finding

    def test_the_example_driver_is_caught_and_its_pass_named(self) -> None:
        finding = self.wrong_result_of(REPOSITORY / "examples/driver.py")
        self.assertEqual((finding["ops"], finding["pass"]), (["tanh", "abs"], "drop-abs"))
        self.assertTrue(self.reproduces(Path(sys.executable), self.folder / "c" / finding["dir"]))

    def test_a_finding_is_kept_though_its_script_cannot_be_written(self) -> None:
        driver = self.folder / "mine.py"
        driver.write_text((REPOSITORY / "examples/driver.py").read_text() + "script = lambda *_: typo\n")
        folder = self.folder / "c" / self.wrong_result_of(driver)["dir"]
        self.assertIn("NameError", (folder / "no-repro.txt").read_text())
        self.assertTrue((folder / "model.onnx").exists())
        self.assertEqual(self.summary("c")["cases"], 200)

    def test_a_driver_without_a_profile_is_only_imprecise(self) -> None:
        example = (REPOSITORY / "examples/driver.py").read_text()
        words = ["backend.type=mine.py", f"backend.python={sys.executable}", "fuzz.cases=60", "fuzz.seed=1"]
        words += ["mgen.include=[sigmoid]", "mgen.dtype_choices=[f32]", "mgen.max_nodes=1"]
        for root, profile, kinds in (
            ("none", "None", {"imprecise"}),
            ("own", '"onnxruntime"', set()),
            ("strict", '"strict"', {"wrong-result"}),
        ):
            (self.folder / "mine.py").write_text(f"{example}PROFILE = {profile}\n")
            status = 1 if root == "strict" else 0
            self.isomer("fuzz", *words, f"fuzz.root={root}", "cmp.bug_presence=crash", status=status)
            self.assertEqual({finding["kind"] for finding in self.summary(root)["findings"]}, kinds)

    def test_a_mistake_in_a_driver_is_shown(self) -> None:
        words = ["fuzz", "backend.type=mine.py", f"backend.python={sys.executable}", "fuzz.root=c"]
        for result, said in (("typo(model)", "NameError"), ("None", "list of arrays")):
            (self.folder / "mine.py").write_text(f"def run(model, inputs, settings): return {result}")
            self.assertIn(said, self.isomer(*words, status=2))

    def test_a_rerun_on_other_inputs_compiles_nothing(self) -> None:
        (self.folder / "sitecustomize.py").write_text(COUNTING_SESSIONS)
        words = ["fuzz.cases=20", "fuzz.seed=1", "mgen.include=[add]", "mgen.dtype_choices=[f32]"]
        self.isomer("fuzz", *words, "fuzz.root=c", env={"PYTHONPATH": str(self.folder)})
        calls, compiled = (self.folder / "calls").read_text(), self.summary("c")["graphs_compiled"]
        self.assertEqual(calls.count("c"), compiled)
        self.assertGreater(calls.count("r"), compiled + 15)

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

    def test_what_onednn_declines_is_unsupported(self) -> None:
        campaign = ["fuzz", "backend.type=torchjit", "fuzz.seed=1", "fuzz.cases=10", "cache.topset=false"]
        campaign += ["mgen.include=[concat]", "mgen.dtype_choices=[f16, f32]", "mgen.rank_choices=[4]"]
        for root, more in {"native": [], "python": [f"backend.python={TORCH_PYTHON}"]}.items():
            with self.subTest(root):
                self.isomer(*campaign, f"fuzz.root={root}", *more)
                self.assertEqual(self.summary(root)["findings"], [])
                self.assertIn("could not add op", str(self.summary(root)))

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
