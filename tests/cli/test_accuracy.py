"""dump, compare and perturb on ONNX Runtime, and report without a browser."""

import csv
import json
from typing import Any

import numpy as np

from harness import CommandLineTest


class Tools(CommandLineTest):
    def model(self, values: Any, *operators: tuple[str | int, ...]) -> list[str]:
        """Each operator is a name and its operands; the inputs are the first nodes."""
        dtype = f"{values[0].dtype}{list(values[0].shape)}"
        nodes: list[object] = [{"op": "input", "name": f"x{i}", "type": dtype} for i in range(len(values))]
        nodes += [{"op": op, "operands": operands} for op, *operands in operators]
        graph = {"format": 1, "nodes": nodes, "outputs": [{"node": len(nodes) - 1, "name": "y"}]}
        (self.folder / "graph.json").write_text(json.dumps(graph))
        np.savez(self.folder / "inputs.npz", **{f"x{i}": value for i, value in enumerate(values)})
        return ["model.path=graph.json", "cmp.raw_input=inputs.npz"]

    def plain_model(self) -> list[str]:
        self.x = np.random.default_rng(1).normal(size=(2, 4, 8)).astype(np.float32)
        return self.model(self.x, ("tanh", 0), ("sub", 2, 1), ("mul", 3, 3))

    def rows(self, name: str) -> list[dict[str, str]]:
        with (self.folder / name).open(newline="") as file:
            return list(csv.DictReader(file))

    def records(self, name: str) -> Any:
        return json.loads((self.folder / name / "dump.json").read_text())["records"]

    def test_ci_does_not_pass_on_dumps_that_share_no_name(self) -> None:
        for kind in ("tanh", "sub"):
            self.isomer("dump", *self.plain_model(), f"dump.ops=[{kind}]", f"dump.save={kind}")
        self.isomer("compare", "tanh", "sub", "cmp.save=out")
        said = self.isomer("compare", "tanh", "sub", "cmp.save=out", "cmp.bug_presence=crash", status=2)
        self.assertIn("no name in common", said)

    def test_dump_and_compare_point_at_a_planted_fault(self) -> None:
        model = [*self.plain_model(), "dump.task=tensor"]
        self.isomer("dump", *model, "dump.save=bench", "backend.type=reference")
        self.isomer("dump", *model, "dump.save=sound")
        self.isomer("dump", *model, "dump.save=faulty", *self.faulty_backend())
        self.assertIn(
            "All is well", self.isomer("compare", "sound", "bench", "cmp.save=out", "cmp.bug_presence=crash")
        )
        self.isomer("compare", "faulty", "bench", "cmp.save=out", "cmp.bug_presence=crash", status=1)
        self.isomer("compare", "faulty", "bench", "cmp.save=out")
        line, suspect, _ = (self.folder / "out/advice.txt").read_text().splitlines()
        self.assertEqual(suspect, "Suspect Nodes: sub.0 (sub)")
        row = self.rows("out/compare.csv")[int(line.removeprefix("Line: ")) - 2]
        self.assertEqual(
            (row["Tested Name"], row["Accuracy Reached or Not"]), ("sub.0.forward.output.0", "No")
        )
        right, wrong = np.tanh(self.x[0]) - self.x[1], np.tanh(self.x[0]) + self.x[1]
        cosine = np.vdot(right, wrong) / np.linalg.norm(right) / np.linalg.norm(wrong)
        figures = [
            float(row[key]) for key in ("Cosine", "MaxAbsErr", "Tested Max", "Bench Min", "Bench Mean")
        ]
        expected = [cosine, np.abs(right - wrong).max(), wrong.max(), right.min(), right.mean()]
        np.testing.assert_allclose(figures, expected, atol=1e-5)
        record = self.records("sound")[4]
        np.testing.assert_allclose(np.load(self.folder / "sound/tensors" / record["file"]), right, atol=1e-5)
        self.assertAlmostEqual(record["norm"], np.linalg.norm(right), places=4)

    def test_overflow_check_finds_float16_overflow(self) -> None:
        model = self.model(np.array([[1, 300]], np.float16), ("neg", 0), ("mul", 1, 0), ("add", 2, 0))
        self.assertIn(
            "Overflow at mul.0", self.isomer("dump", *model, "dump.task=overflow_check", "dump.save=out")
        )
        self.assertEqual({record["node"] for record in self.records("out")}, {"mul.0"})

    def test_perturb_tells_cancellation_from_a_well_conditioned_graph(self) -> None:
        model = self.plain_model()
        for mode in ("add_noise", "bit_noise", "exchange_value", "improve_precision", "no_change"):
            self.assertIn(
                "0 of 3 operators", self.isomer("perturb", *model, f"perturb.mode={mode}", "cmp.save=out")
            )
            self.assertEqual(self.rows("out/perturb.csv"), [])
        model = self.model(np.array([[0.1, 0.7], [1e5, 1e5]], np.float32), ("add", 0, 1), ("sub", 2, 1))
        self.isomer("perturb", *model, "cmp.save=out")
        self.assertEqual([row["Name"] for row in self.rows("out/perturb.csv")], ["sub.0"])
        self.assertIn(
            "0 of 2", self.isomer("perturb", *model, "cmp.save=out", "perturb.thresholds=[f32: 10]")
        )
        self.isomer(
            "perturb", *model, "cmp.save=out", "perturb.mode=improve_precision", "perturb.handler=fix"
        )
        np.testing.assert_allclose(np.load(self.folder / "out/fixed_outputs.npz")["y"], [0.1, 0.7], rtol=1e-6)

    def test_report_reads_the_folders_of_run_and_merge(self) -> None:
        self.isomer("run", *self.plain_model(), *self.faulty_backend(), "cmp.save=out")
        self.isomer("report", "out")
        self.assertIn('class="suspect"', (self.folder / "out/report.html").read_text())
        self.isomer("fuzz", "backend.type=reference", "fuzz.cases=3", "fuzz.root=quiet")
        self.isomer("merge", "quiet", "fuzz.root=merged")
        self.assertIn("No findings.", (self.folder / "merged/report.html").read_text())

    def test_bad_input_is_refused_by_name(self) -> None:
        model = [*self.plain_model(), "backend.type=reference"]
        for name in ("summary.json", "dump.json"):
            (self.folder / name).write_text('{"format": 1, "findings": [7]}')
        for cause, words in {
            "set dump.save": ["dump", *model],
            "set model.path": ["dump", "dump.save=out"],
            "did you mean 'tensor'": ["dump", *model, "dump.save=out", "dump.task=tensors"],
            "no operator 'conv'": ["dump", *model, "dump.save=out", "dump.ops=[conv]"],
            "a range is two nodes": ["dump", *model, "dump.save=out", "dump.range=[1]"],
            "usage: isomer compare TESTED BENCH": ["compare", "a"],
            "'a' is not a dump": ["compare", "a", "b", "cmp.save=out"],
            "dump.json is damaged": ["compare", ".", ".", "cmp.save=out"],
            "a dtype and a ratio": ["perturb", *model, "cmp.save=out", "perturb.thresholds=[2]"],
            "has no summary.json": ["report", "a"],
            "summary.json is damaged": ["report", "."],
        }.items():
            with self.subTest(cause):
                self.assertIn(cause, self.isomer(*words, status=2))
                self.assertFalse((self.folder / "out").exists())
