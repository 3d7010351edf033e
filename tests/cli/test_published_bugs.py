"""The scripts under examples/findings, and the tool that publishes and runs them."""

import json
import re
import shutil
import subprocess
import sys

import numpy as np
from onnx import helper, save

from harness import REPOSITORY, CommandLineTest

FINDINGS = REPOSITORY / "examples/findings"


class PublishedBugs(CommandLineTest):
    def bugs(self, *words, checkout=REPOSITORY):
        command = [sys.executable, checkout / "tools/bugs", *words]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def test_the_scripts_for_onnx_runtime_show_their_bugs(self):
        outcomes = re.findall(r": (.*)", self.bugs("check", "onnxruntime").stdout)
        self.assertGreaterEqual(len(outcomes), len(list(FINDINGS.glob("onnxruntime/*.py"))))
        self.assertNotIn("cannot run", outcomes)
        # Which kernel runs, and what uninitialised memory holds, can differ between machines.
        self.assertLessEqual(outcomes.count("gone"), 3)

    def test_a_script_of_each_kind_of_framework_shows_its_bug(self):
        done = self.bugs("check", "pt2/any-uint8", "pt2/int32-matmul", "xla-jax/uint8-add-saturates")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_readme_has_the_counts_of_the_list(self):
        bugs, wrong = re.search(
            r"\| All \| (\d+) \| (\d+)", (REPOSITORY / "docs/bugs.md").read_text()
        ).groups()
        self.assertEqual(int(bugs), len(list(FINDINGS.glob("*/*.py"))))
        self.assertRegex((REPOSITORY / "README.md").read_text(), rf"(?s)\b{bugs} bugs.{{0,200}}\b{wrong}\b")

    def test_a_finding_becomes_one_file_unless_its_bug_is_gone(self):
        checkout = self.folder / "checkout"
        shutil.copytree(REPOSITORY / "tools", checkout / "tools")
        backend = "include/isomer/impl/backends/onnxruntime"
        shutil.copytree(REPOSITORY / backend, checkout / backend)
        nodes = [helper.make_node("Transpose", ["x"], ["t"]), helper.make_node("MatMul", ["t", "w"], ["y"])]
        x, w, y = (helper.make_tensor_value_info(n, 1, [30] * rank) for n, rank in zip("xwy", (2, 1, 1)))
        opsets = [helper.make_opsetid("", 20)]
        model = helper.make_model(
            helper.make_graph(nodes, "g", [x, w], [y]), ir_version=9, opset_imports=opsets
        )
        save(model, self.folder / "m.onnx")
        np.savez(self.folder / "in.npz", x=np.tri(30, dtype="f"), w=np.ones(30, "f"))
        self.isomer("run", "model.path=m.onnx", "cmp.raw_input=in.npz", "cmp.save=out", "reduce.runs=1")
        finding = self.folder / "out" / self.summary("out")["findings"][0]["dir"]
        self.assertIn("repro.npz", (finding / "short.py").read_text())

        words = ["--bug", 'Text with """ and \\N stays text', "--cause", "A pass", "--report", "none found"]
        done = self.bugs("add", finding, "onnxruntime/mine", *words, checkout=checkout)
        self.assertEqual(done.returncode, 0, done.stderr)
        published = checkout / "examples/findings/onnxruntime"
        self.assertIn("Source: real model", (published / "mine.py").read_text())
        self.assertTrue(json.loads((published / "keys.json").read_text())["mine"])
        self.assertEqual(self.bugs("check", checkout=checkout).stdout, "onnxruntime/mine: shows\n")

        (finding / "short.py").write_text("pass")
        done = self.bugs("add", finding, "onnxruntime/gone", *words, checkout=checkout)
        self.assertIn("exits with 0, not 1", done.stderr)
        self.assertFalse((published / "gone.py").exists())
