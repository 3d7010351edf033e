import json
import re

import numpy as np

from harness import REPOSITORY, CommandLineTest

REFERENCE = ["backend.type=reference", "fuzz.root=out", "fuzz.cases=3"]


class Usage(CommandLineTest):
    def test_help_and_version(self):
        self.assertIn("fuzz.time=14400s", self.isomer("--help"))
        declared = re.search(r"project\(isomer\s+VERSION (\S+)", (REPOSITORY / "CMakeLists.txt").read_text())
        self.assertEqual(self.isomer("--version"), f"isomer {declared[1]}\n")

    def test_a_mistake_exits_2_with_its_cause_and_touches_nothing(self):
        for word, message in {
            "fuzz.tme=1": "did you mean 'fuzz.time'",
            "max_nodes=5": "did you mean 'mgen.max_nodes'",
            "fuzz.time=soon": "a time such as",
            "fuzz.time=-1": "a time such as",
            "mgen.max_nodes=0": "1 to 100000",
            "mgen.max_nodes=99999999999": "a smaller number",
            "mgen.method=symbolc": "did you mean 'symbolic'",
            "mgen.include=[core.Relu6]": "did you mean 'core.ReLU'",
            "mgen.include=[add": "a list such as",
            "mgen.dtype_choices=[f8]": "no dtype 'f8'",
            "backend.type=onnxrutime": "did you mean 'onnxruntime'",
            "debug.viz=maybe": "true or false",
            "fuzz.shard=2/2": "I from 0 to N - 1",
            "cmp.with={typ: tvm}": "did you mean 'cmp.with.type'",
            "filter.patch=[my.py]": ".filter = ",
            "mgen.patch_requires=my.py": ".constraint = ",
            "filter.known=[nowhere]": "not a finding's id",
            "stray": "expected key=value",
        }.items():
            with self.subTest(word):
                self.assertIn(message, self.isomer("fuzz", *REFERENCE, word, status=2))
                self.assertEqual(list(self.folder.iterdir()), [])
        self.assertIn("did you mean 'fuzz'", self.isomer("fuz", status=2))

    def test_a_missing_backend_is_an_error_and_not_a_campaign(self):
        self.assertIn(
            "cannot start", self.isomer("fuzz", "fuzz.root=out", "backend.python=/no/python", status=2)
        )
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_the_peers_spellings(self):
        for duration in ["90", "10s", "5m", "5min", "4h", "4hr", "1.5h", "1h30m"]:
            self.isomer("list", "backends", f"fuzz.time={duration}")
        self.isomer(
            *[
                "fuzz",
                *REFERENCE,
                "cmp.with={type:reference, optmax:true, target:cpu}",
                "fuzz.crash_safe=True",
            ],
            *[
                "mgen.rank_choices=[2, 4]",
                "mgen.exclude=null",
                "filter.type=[nan,inf,dup]",
                "filter.patch=[]",
            ],
        )

    def test_a_file_of_settings_as_people_save_it(self):
        lines = [
            "\ufeff# nightly",
            "",
            " backend.type = reference # ours",
            "fuzz.root = 'my #1'",
            "fuzz.cases=2",
        ]
        (self.folder / "night.txt").write_bytes("\r\n".join(lines).encode())
        self.isomer("fuzz", "--config", "night.txt", "fuzz.cases=4")
        self.assertEqual(self.summary("my #1")["cases"], 4)
        self.isomer("fuzz", "--config=my #1/settings.txt", "fuzz.root=my #1", "fuzz.cases=5")
        (self.folder / "bad.txt").write_text("fuzz.cases=2\nfuzz.tim=3\n")
        self.assertIn("bad.txt, line 2", self.isomer("fuzz", "--config", "bad.txt", status=2))

    def test_every_mode_of_a_backend_can_be_chosen(self):
        choices = re.search(r"backend\.modes=.*Choices: (.*)\.", self.isomer("list", "settings"))[1]
        texts = (file.read_text() for file in REPOSITORY.glob("include/isomer/impl/backends/*/backend.hpp"))
        declared = re.findall(r'\{"([\w-]+)", [01]', "".join(texts))
        self.assertCountEqual(choices.split(", "), declared)

    def test_the_manual_lists_the_settings_as_they_are_declared(self):
        self.assertIn(self.isomer("list", "settings"), (REPOSITORY / "docs/settings.md").read_text())

    def test_gen_rewrite_and_run_work_together(self):
        self.isomer("gen", "mgen.save=g", "mgen.seed=5", "mgen.count=2", "mgen.include=[core.Add, core.ReLU]")
        self.isomer("gen", "mgen.save=h", "mgen.seed=5", "mgen.count=2", "mgen.include=[core.Add, core.ReLU]")
        self.assertEqual(self.contents("g"), self.contents("h"))
        self.assertIn("1/model.onnx", self.contents("g"))
        self.isomer("rewrite", "model.path=g/0/graph.json", "mgen.save=v", "fuzz.random_num=2")
        variants = self.contents("v")
        self.assertEqual(
            {name.split("/")[0] for name in variants}, {"simplest", "complex", "random-0", "random-1"}
        )
        rules = set(self.isomer("list", "rules").split())
        self.assertIn(variants["complex/rules.txt"].decode().split()[0], rules)
        self.isomer(
            "run",
            "backend.type=reference",
            "model.path=v/complex",
            "cmp.raw_input=g/0/inputs.npz",
            "cmp.save=r",
        )
        checked = [
            "backend.type=reference",
            "model.path=g/0",
            "cmp.raw_input=g/0/inputs.npz",
            "cmp.bug_presence=crash",
        ]
        self.isomer("run", *checked, "cmp.oracle=r/outputs.npz")

    def test_each_method_depends_on_the_seed_alone(self):
        for method in ["constructive", "symbolic", "symbolic-cinit", "concolic", "topology"]:
            for folder in ("a", "b"):
                words = [f"mgen.method={method}", "mgen.count=3", "mgen.seed=2", "topology.max_elements=4096"]
                self.isomer("gen", *words, f"mgen.save={folder}/{method}")
        self.assertEqual(self.contents("a"), self.contents("b"))
        self.assertEqual(
            len({self.contents("a")[f"{path.name}/0/graph.json"] for path in self.folder.glob("a/*")}), 5
        )

    def test_validation_can_be_turned_off(self):
        self.assertIn("turned off", self.isomer("prove", "--no-translation-validation", status=2))
        self.assertIn(
            "turned off", self.isomer("prove", env={"ISOMER_TRANSLATION_VALIDATION": "0"}, status=2)
        )

    def test_a_wrong_oracle_is_a_finding_that_replays(self):
        self.isomer(
            "gen",
            "mgen.save=g",
            "mgen.seed=1",
            "mgen.include=[neg]",
            "mgen.max_nodes=1",
            "mgen.dtype_choices=[f32]",
        )
        np.savez(self.folder / "wrong.npz", y0=np.load(self.folder / "g/inputs.npz")["x0"] * 0 + 1234)
        words = [
            "backend.type=reference",
            "model.path=g",
            "cmp.raw_input=g/inputs.npz",
            "cmp.oracle=wrong.npz",
        ]
        self.isomer("run", *words, "cmp.save=r", "cmp.bug_presence=crash", status=1)
        (finding,) = json.loads((self.folder / "r/summary.json").read_text())["findings"]
        self.isomer("replay", f"r/{finding['dir']}", status=1)

    def test_pictures_need_graphviz_and_say_so(self):
        self.assertIn(
            "DOT files only", self.isomer("fuzz", *REFERENCE, "debug.viz=true", env={"PATH": "/nowhere"})
        )
        self.assertEqual(len(list(self.folder.glob("out/viz/*.dot"))), 3)
