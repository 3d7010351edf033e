"""Every release must open the samples in tests/data. They are never regenerated."""

import csv
import re
import shutil

import numpy as np

from harness import REPOSITORY, CommandLineTest

DATA = REPOSITORY / "tests/data"


class StoredFormats(CommandLineTest):
    def test_a_campaign_of_format_1_opens_whole(self):
        shutil.copytree(DATA / "campaign-1", self.folder / "old")
        stored = self.summary("old")
        self.isomer("merge", "old", "fuzz.root=new")
        for key in ("cases", "pairs", "findings", "coverage"):
            self.assertEqual(self.summary("new")[key], stored[key])
        self.assertIn("fixed on reference", self.isomer("replay", "old", "backend.type=reference"))

    def sample_model(self):
        np.savez(self.folder / "inputs.npz", **{"x é": np.array([[0, 1, 2], [3, -4, 5]], np.float32)})
        return [f"model.path={DATA / 'graph-1.json'}", "cmp.raw_input=inputs.npz", "backend.type=reference"]

    def test_a_graph_of_format_1_computes_the_same(self):
        self.isomer("run", *self.sample_model(), "cmp.save=out")
        outputs = np.load(self.folder / "out/outputs.npz")
        self.assertEqual(outputs["x after"].tolist(), [[1.5, -0.5, 4.5], [3.5, 0.5, 10.5]])
        self.assertEqual(outputs["sums"].tolist(), [5.5, 14.5])

    def test_a_dump_of_format_1_compares_with_a_new_one(self):
        self.isomer(
            "dump", *self.sample_model(), "dump.task=tensor", "dump.ops=[scaled, reduce_sum]", "dump.save=new"
        )
        self.isomer("compare", "new", DATA / "dump-1", "cmp.save=out")
        with (self.folder / "out/compare.csv").open(newline="") as file:
            rows = [(float(row["MaxAbsErr"]), row["Accuracy Reached or Not"]) for row in csv.DictReader(file)]
        self.assertEqual(rows, [(0, "Yes")] * 5)

    def test_a_newer_format_is_refused_by_name(self):
        shutil.copytree(DATA, self.folder / "new")
        for path in [*self.folder.glob("new/*/settings.txt"), *self.folder.glob("new/**/*.json")]:
            path.write_text(re.sub(r'(format"?:? ?)1\b', r"\g<1>99", path.read_text()))
        for words in (
            ["merge", "new/campaign-1", "fuzz.root=out"],
            ["replay", *self.folder.glob("new/campaign-1/findings/*")],
            ["rewrite", "model.path=new/graph-1.json"],
            ["compare", "new/dump-1", "new/dump-1", "cmp.save=out"],
        ):
            self.assertIn("format 99", self.isomer(*words, status=2))
