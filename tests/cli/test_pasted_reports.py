"""The script in a report, copied out of it into an empty folder."""

import json
import re
import shutil
import sys

from onnx import helper, save

from harness import CACHE, REPOSITORY, CommandLineTest

PT2_PYTHON = CACHE / "envs/pt2/bin/python"


class PastedReports(CommandLineTest):
    def paste(self, finding, python=sys.executable):
        """The script's exit status, beside the files that the report says it needs; and the report."""
        report = (finding / "report.md").read_text()
        needs, script = re.search(r"bug shows\.(.*)\n\n```python\n((?s:.*?))```", report).groups()
        (empty := self.folder / f"pasted-{finding.name}").mkdir(exist_ok=True)
        for name in re.findall("`(.*?)`", needs):
            shutil.copy(finding / name, empty)
        (empty / "pasted.py").write_text(script)
        return self.python("pasted.py", python=python, cwd=empty), report

    def reduced_again(self, name):
        finding = shutil.copytree(REPOSITORY / "tests/data/findings-1" / name, self.folder / name)
        record = json.loads((finding / "finding.json").read_text())
        record["backend"]["python"] = ""
        (finding / "finding.json").write_text(json.dumps(record))
        self.isomer("reduce", finding, "reduce.runs=1")
        return finding

    def test_every_finding_of_a_campaign(self):
        self.isomer("fuzz", "fuzz.root=out", "fuzz.cases=1500", "fuzz.seed=2")
        findings = [each for each in self.summary("out")["findings"] if not each["flaky"]]
        self.assertGreater(len(findings), 2)
        for finding in findings:
            with self.subTest(finding["title"]):
                self.assertEqual(self.paste(self.folder / "out" / finding["dir"])[0], 1)

    def test_a_listed_bug_of_two_operators_is_short_and_in_the_form_of_the_tracker(self):
        finding = self.reduced_again("onnxruntime-transpose-matvec")
        status, report = self.paste(finding)
        self.assertEqual(status, 1)
        for words in (
            "`onnxruntime/transpose-matvec`",
            "### Describe the issue",
            "- onnxruntime 1.32.0",
            "= MatMul (",
        ):
            self.assertIn(words, report)
        self.assertNotRegex(report, r"It needs `|%0:")
        script = (finding / "short.py").read_text()
        self.assertLessEqual(len(list(filter(None, script.splitlines()))), 30)
        optimiser_off = (
            "options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL\nchoices ="
        )
        (finding / "short.py").write_text(script.replace("choices =", optimiser_off))
        self.assertEqual(self.python(finding / "short.py"), 0)

    def test_a_crash_and_an_error(self):
        for name in ("onnxruntime-transpose-matmul-crash", "onnxruntime-relu-clip"):
            self.assertEqual(self.paste(self.reduced_again(name))[0], 1)

    def test_an_error_is_told_from_a_model_that_does_not_run(self):
        script = self.reduced_again("onnxruntime-relu-clip") / "short.py"
        script.write_text(script.read_text().replace("ir_version: 9", "ir_version: 99"))
        self.assertEqual(self.python(script), 2)

    def test_a_name_stays_text(self):
        name = "c\nimport os; os._exit(7)\nd"
        nodes = [helper.make_node("Transpose", ["x"], [name]), helper.make_node("MatMul", [name, "w"], ["y"])]
        x, w, y = (helper.make_tensor_value_info(n, 1, [4] * rank) for n, rank in zip("xwy", (2, 1, 1)))
        graph = helper.make_graph(nodes, "g", [x, w], [y])
        save(
            helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 20)]),
            self.folder / "m.onnx",
        )
        self.isomer("run", "model.path=m.onnx", "cmp.save=out", "rewrite.enabled=false")
        finding = self.folder / "out" / self.summary("out")["findings"][0]["dir"]
        self.assertEqual(self.python(finding / "short.py"), 1)

    def test_a_program_and_what_it_shows_once_the_compiler_is_out(self):
        program = "from torch import *\nmodel = lambda a, b: {'q': a // b}\ninputs = ones(1), tensor([0.1])"
        (self.folder / "mine.py").write_text(program)
        self.isomer(
            "run",
            "model.path=mine.py",
            "cmp.save=out",
            "reduce.time=0s",
            "rewrite.enabled=false",
            "cmp.pieces=0",
        )
        finding = self.folder / "out" / self.summary("out")["findings"][0]["dir"]
        self.assertEqual(self.paste(finding, PT2_PYTHON)[0], 1)
        self.assertEqual(
            self.python(finding / "short.py", python=PT2_PYTHON, env={"TORCH_COMPILE_DISABLE": "1"}), 0
        )
