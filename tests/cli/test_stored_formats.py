"""Every release must open the samples in tests/data. They are never regenerated."""

import csv
import json
import re
import shutil

import numpy as np
import onnxruntime

from harness import CACHE, REPOSITORY, CommandLineTest

DATA = REPOSITORY / "tests/data"


class StoredFormats(CommandLineTest):
    def test_a_campaign_of_format_1_opens_whole(self):
        shutil.copytree(DATA / "campaign-1", self.folder / "old")
        stored = self.summary("old")
        self.isomer("merge", "old", "fuzz.root=new")
        for key in ("cases", "pairs", "findings"):
            self.assertEqual(self.summary("new")[key], stored[key])
        for key, counts in stored["coverage"].items():
            self.assertEqual(self.summary("new")["coverage"][key], counts)
        self.assertIn("fixed on reference", self.isomer("replay", "old", "backend.type=reference"))

    def test_a_campaign_of_format_1_resumes_as_format_2(self):
        shutil.copytree(DATA / "campaign-1", self.folder / "old")
        stored = self.summary("old")
        # A root resumes only on the version that it was made with.
        (part,) = self.folder.glob("old/parts/*.json")
        part.write_text(part.read_text().replace(stored["backend"]["version"], onnxruntime.__version__))
        self.isomer(
            "fuzz", "--config=old/settings.txt", "fuzz.root=old", f"fuzz.cases={stored['cases'] + 20}"
        )
        summary = self.summary("old")
        self.assertEqual((summary["format"], summary["cases"]), (2, stored["cases"] + 20))
        self.assertEqual(list(self.folder.glob("old/parts/*.json")), [part])
        self.assertIn(stored["findings"][0]["id"], [finding["id"] for finding in summary["findings"]])
        self.assertIn("format 2", (self.folder / "old/settings.txt").read_text())
        self.assertGreater(summary["corpus"], 0)

    def test_a_campaign_of_format_2_opens_whole_and_its_corpus_starts_another(self):
        shutil.copytree(DATA / "campaign-2", self.folder / "old")
        stored = self.summary("old")
        self.isomer("merge", "old", "fuzz.root=new")
        for key in ("cases", "findings", "passes", "pass_details", "case_kinds", "corpus"):
            self.assertEqual(self.summary("new")[key], stored[key])
        self.assertEqual(self.contents("new/corpus"), self.contents("old/corpus"))
        self.isomer(
            "fuzz",
            "backend.type=reference",
            "fuzz.corpus=[new]",
            "fuzz.root=c",
            "fuzz.seed=1",
            "fuzz.cases=60",
        )
        self.assertEqual(self.summary("c")["case_kinds"]["seed"], stored["corpus"])

    def test_findings_of_format_1_replay(self):
        for stored in sorted(DATA.glob("findings-1/*")):
            finding = shutil.copytree(stored, self.folder / stored.name)
            backend = json.loads((finding / "finding.json").read_text())["backend"]["type"]
            with self.subTest(stored.name):
                if not (python := CACHE / "envs" / backend / "bin/python").exists():
                    self.skipTest(f"tools/setup {backend} installs what it needs")
                self.isomer("replay", finding, f"backend.python={python}", status=1)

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
            path.write_text(re.sub(r'(format"?:? ?)[12]\b', r"\g<1>99", path.read_text()))
        for words in (
            ["merge", "new/campaign-1", "fuzz.root=out"],
            ["merge", "new/campaign-2", "fuzz.root=out"],
            ["replay", *self.folder.glob("new/campaign-1/findings/*")],
            ["rewrite", "model.path=new/graph-1.json"],
            ["compare", "new/dump-1", "new/dump-1", "cmp.save=out"],
        ):
            self.assertIn("format 99", self.isomer(*words, status=2))
