"""Roots that were partly copied, edited or do not belong together."""

import shutil

from harness import CommandLineTest


class Roots(CommandLineTest):
    def setUp(self):
        super().setUp()
        self.campaign = ["fuzz", *self.faulty_backend(), "fuzz.cases=30"]
        self.isomer(*self.campaign, "fuzz.root=out")
        (self.finding,) = [each for each in self.summary("out")["findings"] if each["kind"] != "disputed"]

    def test_a_root_without_its_parts_is_refused_and_left_alone(self):
        shutil.rmtree(self.folder / "out/parts")
        before = self.contents("out")
        self.assertIn("lack 30 cases", self.isomer(*self.campaign, "fuzz.root=out", status=2))
        self.assertIn("lack 30 cases", self.isomer("merge", "out", "fuzz.root=all", status=2))
        self.assertEqual(self.contents("out"), before)

    def test_a_deleted_finding_stops_a_merge_and_is_found_again(self):
        shutil.rmtree(self.folder / "out" / self.finding["dir"])
        self.assertIn(self.finding["id"], self.isomer("merge", "out", "fuzz.root=all", status=2))
        self.assertFalse((self.folder / "all").exists())
        self.isomer(*self.campaign, "fuzz.root=out", "fuzz.cases=60")
        self.assertTrue((self.folder / "out" / self.finding["dir"] / "repro.py").exists())

    def test_merge_refuses_another_version_and_repeated_cases(self):
        self.isomer(*self.campaign, "fuzz.root=half", "fuzz.shard=0/2", "fuzz.cases=2")
        self.assertIn("count twice", self.isomer("merge", "out", "half", "fuzz.root=all", status=2))
        driver = self.folder / "faulty.py"
        driver.write_text(driver.read_text().replace('VERSION = "1"', 'VERSION = "2"'))
        self.isomer(*self.campaign, "fuzz.root=newer", "fuzz.cases=2")
        self.assertIn("tested faulty.py 2", self.isomer("merge", "out", "newer", "fuzz.root=all", status=2))

    def test_merge_mutes_known_findings(self):
        merge = ["merge", "out", "fuzz.root=all", "cmp.bug_presence=crash"]
        self.isomer(*merge, status=1)
        self.assertIn("muted", self.isomer(*merge, f"filter.known=[{self.finding['id']}]"))

    def test_replay_goes_on_past_damage_and_uses_the_driver_beside_a_finding(self):
        whole = f"out/{self.finding['dir']}"
        shutil.copytree(
            self.folder / whole, self.folder / "damaged", ignore=shutil.ignore_patterns("inputs.npz")
        )
        (self.folder / "faulty.py").unlink()
        self.assertIn(
            "1 still show, 0 fixed, 1 cannot run", self.isomer("replay", "damaged", whole, status=1)
        )

    def test_run_replaces_its_own_results_and_no_others(self):
        model = [
            f"model.path=out/{self.finding['dir']}",
            f"cmp.raw_input=out/{self.finding['dir']}/inputs.npz",
        ]
        self.isomer("run", *model, *self.faulty_backend(), "cmp.save=checked")
        self.assertTrue(self.contents("checked/findings"))
        self.isomer("run", *model, "backend.type=reference", "cmp.save=checked")
        self.assertFalse(self.contents("checked/findings"))
        (self.folder / "summary.json").write_text("{}")
        self.assertIn("not one of Isomer's", self.isomer("run", *model, "cmp.save=.", status=2))
