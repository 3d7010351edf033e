"""Campaigns that see what the compiler did."""

import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import onnx.parser

from harness import ISOMER, REPOSITORY, CommandLineTest

ENVIRONMENTS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "isomer/envs")

EXAMPLE = [
    f"backend.type={REPOSITORY / 'examples/driver.py'}",
    f"backend.python={sys.executable}",
    "mgen.include=[abs, tanh, relu, add, transpose]",
    "mgen.dtype_choices=[f32]",
    "fuzz.seed=1",
]

GELU = """(float[2,8] x) => (float[2,8] y) <float root = {1.4142135}, float one = {1}, float half = {0.5}> {
    d = Div(x, root)  e = Erf(d)  a = Add(e, one)  m = Mul(x, a)  y = Mul(m, half) }"""


class GuidedTest(CommandLineTest):
    def save_model(self, text):
        model = onnx.parser.parse_model('<ir_version: 8, opset_import: ["" : 17]> model ' + text)
        onnx.save(model, self.folder / "model.onnx")

    def corpus_of(self, root):
        """The files that the parts list, which must be all that there are."""
        parts = [json.loads(part.read_text()) for part in self.folder.glob(f"{root}/parts/*.json")]
        listed = {entry["graph"] for part in parts for entry in part["search"]["corpus"]}
        self.assertEqual(listed, set(self.contents(f"{root}/corpus")))
        self.assertEqual(len(listed), self.summary(root)["corpus"])
        return listed


class Feedback(GuidedTest):
    def fired(self, *words):
        self.isomer("run", "model.path=model.onnx", "rewrite.enabled=false", "cmp.save=out", *words)
        summary = self.summary("out")
        return {name for name, graphs in summary["passes"].items() if graphs}, summary

    def test_onnx_runtime_names_transformers_their_rules_and_kernels(self):
        self.save_model("""(float[2,8] x, float[8,4] w, float[4] b) => (float[2,4] y) {
            i = Identity(x)  n = Neg(i)  m = MatMul(n, w)  y = Add(m, b) }""")
        fired, summary = self.fired()
        self.assertEqual(fired, {"EliminateIdentity", "Level1_RuleBasedTransformer", "MatMulAddFusion"})
        self.assertLessEqual({"kernel:Gemm", "removed:MatMul"}, set(summary["pass_details"]))
        self.assertEqual(self.isomer("list", "passes").split(), sorted(summary["passes"]))

    def test_the_seeds_fire_the_fusions_that_need_a_whole_layer(self):
        self.isomer("fuzz", "fuzz.root=out", "fuzz.seed=1", "fuzz.cases=300", "reduce.runs=1")
        fired = {name for name, graphs in self.summary("out")["passes"].items() if graphs}
        for name in ("Attention", "EmbedLayerNorm", "SkipLayerNorm", "FastGelu", "ConvAddActivation"):
            self.assertIn(f"{name}Fusion", fired)

    def test_xla_names_the_passes_that_changed_the_module(self):
        self.save_model("(float[2,8] x) => (float[2,8] y) <float c = {4}> { d = Div(x, c)  y = Sin(d) }")
        for framework in ("jax", "tensorflow"):
            with self.subTest(framework):
                if not (ENVIRONMENTS / f"xla-{framework}").exists():
                    self.skipTest(f"xla-{framework} is not installed")
                fired, summary = self.fired("backend.type=xla", f"model.type={framework}")
                self.assertIn("algsimp", fired)
                self.assertEqual(summary["passes"]["reshape-mover"], 0)
                self.assertIn("kernel:sine", summary["pass_details"])

    def test_inductors_own_patterns_are_seeds_and_a_batch_credits_each_graph_with_its_own(self):
        operators = "mgen.include=[matmul, transpose, div, softmax]"
        words = ["backend.type=pt2", "backend.modes=[]", "backend.dynamic=false", "rewrite.enabled=false"]
        self.isomer(
            "fuzz", *words, operators, "fuzz.root=out", "fuzz.seed=1", "fuzz.cases=16", "reduce.runs=1"
        )
        summary = self.summary("out")
        self.assertIn(summary["passes"]["_sfdp_pattern_1"], range(1, summary["cases"] // 2))
        self.assertEqual(summary["passes"]["weight_pack_pass.convolution"], 0)
        self.assertIn("lowered:aten.permute", summary["pass_details"])

    def test_a_backend_that_tells_nothing_has_no_passes(self):
        self.assertIn("does not tell", self.isomer("list", "passes", "backend.type=reference", status=2))
        self.isomer("fuzz", "backend.type=reference", "fuzz.root=out", "fuzz.cases=3")
        self.assertEqual((self.summary("out")["passes"], self.summary("out")["corpus"]), ({}, 0))


class Aiming(GuidedTest):
    def test_most_cases_fire_the_target_and_the_page_shows_what_never_fired(self):
        said = self.isomer(
            "fuzz", "fuzz.root=out", "fuzz.seed=1", "fuzz.cases=400", "fuzz.target=[MatMulAddFusion]"
        )
        summary = self.summary("out")
        self.assertGreater(summary["passes"]["MatMulAddFusion"], summary["cases"] / 2)
        self.assertIn(f"MatMulAddFusion fired on {summary['passes']['MatMulAddFusion']} of", said)
        self.assertIn("LabelEncoderFusion <span>never", (self.folder / "out/report.html").read_text())
        self.assertIn("fuzz.target=[MatMulAddFusion], not", self.isomer("fuzz", "fuzz.root=out", status=2))

    def test_a_target_that_never_fired_is_no_all_clear(self):
        words = ["fuzz", "fuzz.root=out", "fuzz.cases=5", "mgen.include=[add]", "mgen.dtype_choices=[f32]"]
        self.assertIn(
            "did you mean 'NotWhereFusion'", self.isomer(*words, "fuzz.target=[NotWhere]", status=2)
        )
        self.assertFalse((self.folder / "out").exists())
        said = self.isomer(*words, "fuzz.target=[NotWhereFusion]", "cmp.bug_presence=crash", status=2)
        self.assertIn("NotWhereFusion never fired", said)

    def test_a_campaign_around_a_model_stays_near_it(self):
        self.save_model(GELU)
        self.isomer("fuzz", "fuzz.root=out", "fuzz.seed=1", "fuzz.cases=100", "model.path=model.onnx")
        summary = self.summary("out")
        self.assertEqual(set(summary["case_kinds"]), {"seed", "mutant", "variant"})
        self.assertGreater(
            sum(n for name, n in summary["passes"].items() if name.startswith("GeluFusion")), 5
        )
        self.assertIn("model.path=model.onnx, not", self.isomer("fuzz", "fuzz.root=out", status=2))

    def test_a_mutants_finding_runs_again_from_its_folder(self):
        self.save_model("(float[8] x) => (float[8] y) { r = Relu(x)  y = Abs(r) }")
        self.isomer(
            "fuzz",
            *EXAMPLE,
            "model.path=model.onnx",
            "fuzz.root=out",
            "cmp.bug_presence=crash",
            "fuzz.cases=2000",
            status=1,
        )
        (finding,) = self.summary("out")["findings"]
        self.assertEqual((finding["ops"], finding["pass"]), (["tanh", "abs"], "drop-abs"))
        folder = self.folder / "out" / finding["dir"]
        command = shlex.split(json.loads((folder / "finding.json").read_text())["command"])
        again = subprocess.run(
            [ISOMER, *command[1:], "cmp.bug_presence=crash"], cwd=folder, capture_output=True
        )
        self.assertEqual(again.returncode, 1, again.stderr)


class Corpus(GuidedTest):
    def test_kill_at_any_moment_then_resume(self):
        kills = int(os.environ.get("ISOMER_TEST_KILLS", "4"))
        words = ["fuzz", *EXAMPLE, f"fuzz.cases={kills * 250}"]
        began = time.monotonic()
        self.isomer(*words, "fuzz.root=whole")
        longest = 1.5 + 2 * (time.monotonic() - began) / kills
        self.isomer(*words, "fuzz.root=killed", "fuzz.cases=100")
        luck = random.Random(1)
        for _ in range(kills):
            process = self.start(*words, "fuzz.root=killed")
            time.sleep(luck.uniform(0, longest))
            process.kill()
            process.wait()
        self.isomer(*words, "fuzz.root=killed")
        for key in ("cases", "graphs_compiled", "passes", "case_kinds", "findings"):
            self.assertEqual(self.summary("killed")[key], self.summary("whole")[key])
        self.assertEqual(self.corpus_of("killed"), self.corpus_of("whole"))
        self.assertGreater(self.summary("whole")["case_kinds"]["mutant"], 0)

    def test_a_finding_written_just_before_a_kill_is_listed_though_it_never_comes_again(self):
        self.isomer(
            "fuzz", *EXAMPLE, "fuzz.root=later", "fuzz.cases=2000", "cmp.bug_presence=crash", status=1
        )
        found = {each["dir"] for each in self.summary("later")["findings"]}
        self.isomer("fuzz", *EXAMPLE, "fuzz.root=out", "fuzz.cases=0")
        shutil.copytree(self.folder / "later/findings", self.folder / "out/findings")
        for _ in range(2):
            self.isomer("fuzz", *EXAMPLE, "fuzz.root=out", "fuzz.cases=0")
            self.assertCountEqual([each["dir"] for each in self.summary("out")["findings"]], found)

    def test_the_corpora_of_jobs_merge_and_start_a_later_campaign(self):
        self.isomer("fuzz", *EXAMPLE, "fuzz.root=a", "fuzz.cases=200", "fuzz.jobs=2")
        self.isomer("fuzz", *EXAMPLE, "fuzz.root=b", "fuzz.cases=100", "fuzz.seed=2")
        self.isomer("merge", "a", "b", "fuzz.root=all")
        self.assertEqual(self.corpus_of("all"), self.corpus_of("a") | self.corpus_of("b"))
        fired = [self.summary(root)["passes"]["drop-abs"] for root in ("a", "b", "all")]
        self.assertEqual(fired[0] + fired[1], fired[2])
        self.isomer("fuzz", *EXAMPLE, "fuzz.root=later", "fuzz.cases=200", "fuzz.corpus=[all]")
        # A seed is left out if it does not fit the settings, or is undefined on its new inputs.
        self.assertGreater(self.summary("later")["case_kinds"]["seed"], 0.9 * len(self.corpus_of("all")))

    def test_a_shard_mutates_what_another_has_found(self):
        words = ["fuzz", *EXAMPLE, "fuzz.root=out", "fuzz.target=[drop-abs]"]
        self.isomer(*words, "fuzz.shard=0/2", "fuzz.cases=100")
        before = self.summary("out")["case_kinds"]
        self.isomer(*words, "fuzz.shard=1/2", "fuzz.cases=1")
        after = self.summary("out")["case_kinds"]
        self.assertIn([kind for kind in after if after[kind] != before.get(kind)], (["mutant"], ["variant"]))

    def test_lost_graphs_are_done_without_and_damaged_ones_are_named(self):
        words = ["fuzz", *EXAMPLE, "fuzz.root=out"]
        self.isomer(*words, "fuzz.cases=100")
        damaged = self.folder / "out/corpus" / min(self.corpus_of("out"))
        damaged.write_text("{")
        self.assertIn(damaged.name, self.isomer(*words, "fuzz.cases=120", status=2))
        shutil.rmtree(self.folder / "out/corpus")
        self.isomer(*words, "fuzz.cases=200")
        self.assertTrue(self.corpus_of("out"))
        said = self.isomer("fuzz", *EXAMPLE, "fuzz.root=new", "fuzz.corpus=[nowhere]", status=2)
        self.assertIn("'nowhere' does not exist", said)
