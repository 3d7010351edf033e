"""One campaign after another, on new versions of a compiler."""

import json
import os
import shutil
import sys
from xml.etree import ElementTree

from harness import CommandLineTest

OLD_PYTHON = os.environ["ISOMER_OLD_ONNXRUNTIME"]


class Nightly(CommandLineTest):
    def changes(self, root):
        lists = json.loads((self.folder / root / "changes.json").read_text())
        return {name: [each["id"] for each in lists[name]] for name in ("new", "remaining", "fixed")}

    def outcomes(self):
        suite = ElementTree.parse(self.folder / "junit.xml").find("testsuite")
        outcomes = [test[0].tag if len(test) else "passed" for test in suite]
        self.assertEqual(int(suite.get("tests")), len(outcomes))
        self.assertEqual(int(suite.get("failures")), outcomes.count("failure"))
        return outcomes

    def test_a_bug_is_new_then_remains_without_being_met_and_then_is_fixed(self):
        night = ["fuzz", *self.faulty_backend(), "cmp.bug_presence=crash", "cmp.junit=junit.xml"]
        night.append("filter.type=[nan, inf]")  # A disputed finding would be a test case too.
        self.isomer(*night, "fuzz.root=1", "fuzz.cases=200", status=1)
        (bug,) = (finding["id"] for finding in self.summary("1")["findings"])
        self.assertEqual(self.outcomes(), ["passed", "failure"])

        self.isomer(*night, "fuzz.root=2", "fuzz.previous=1", "fuzz.cases=5", "mgen.include=[relu]")
        self.assertEqual(self.changes("2"), {"new": [], "remaining": [bug], "fixed": []})
        shutil.rmtree(self.folder / "1")
        self.isomer("merge", "2", "fuzz.root=merged")
        self.assertIn("still shows", self.isomer("replay", "merged", status=1))
        self.assertIn("muted", self.isomer(*night, "fuzz.root=3", "fuzz.previous=2", "fuzz.cases=30"))
        self.assertEqual(set(self.outcomes()), {"passed", "skipped"})

        self.isomer(*night, "fuzz.root=4", "fuzz.previous=3", "fuzz.cases=30", env={"FIXED": "1"})
        self.assertEqual(self.changes("4"), {"new": [], "remaining": [], "fixed": [bug]})
        self.assertEqual(self.outcomes(), ["passed", "passed"])

        self.isomer(*night, "fuzz.root=5", "fuzz.previous=4", "fuzz.cases=200", status=1)
        self.assertEqual(self.changes("5"), {"new": [bug], "remaining": [], "fixed": []})

    def test_a_finding_that_was_left_unreduced_is_not_new_the_next_night(self):
        night = ["fuzz", *self.faulty_backend(), "cmp.bug_presence=crash", "fuzz.cases=30"]
        self.isomer(*night, "fuzz.root=1", status=1)
        (file,) = self.folder.glob("1/findings/*/finding.json")
        file.write_text(json.dumps(json.loads(file.read_text()) | {"keys": ["unreduced 1"]}))
        self.isomer(*night, "fuzz.root=2", "fuzz.previous=1")
        self.assertEqual(self.changes("2"), {"new": [], "remaining": [file.parent.name], "fixed": []})

    def test_junit_replaces_no_other_file_and_makes_its_folder(self):
        words = ["fuzz", "backend.type=reference", "fuzz.root=a", "fuzz.cases=1"]
        (self.folder / "mine.txt").write_text("mine")
        self.assertIn("not a JUnit file", self.isomer(*words, "cmp.junit=mine.txt", status=2))
        for _ in range(2):
            self.isomer(*words, "cmp.junit=reports/junit.xml")
        self.assertEqual(ElementTree.parse(self.folder / "reports/junit.xml").getroot().tag, "testsuites")

    def test_a_previous_root_must_be_one(self):
        said = self.isomer("fuzz", "backend.type=reference", "fuzz.root=a", "fuzz.previous=typo", status=2)
        self.assertIn("'typo' is not a campaign's root", said)

    def test_a_campaign_is_carried_to_a_newer_onnx_runtime(self):
        self.isomer("fuzz", f"backend.python={OLD_PYTHON}", "fuzz.root=old", "fuzz.seed=1", "fuzz.cases=1200")
        self.isomer("fuzz", "fuzz.root=new", "fuzz.previous=old", "fuzz.seed=2", "fuzz.cases=100")
        changes = self.changes("new")
        self.assertGreater(self.summary("new")["case_kinds"]["seed"], 0)
        for fate, status in (("fixed", 0), ("remaining", 1)):
            self.assertTrue(changes[fate], fate)
            for name in changes[fate]:
                self.assertEqual(self.python(f"old/findings/{name}/repro.py"), status, name)
        pythons = f"replay.pythons=[{sys.executable}, {OLD_PYTHON}]"
        self.assertIn(
            "It first shows in 1.24.2 (the oldest that ran it), and is fixed in 1.32.0.",
            self.isomer("replay", f"old/findings/{changes['fixed'][0]}", pythons, status=1),
        )
