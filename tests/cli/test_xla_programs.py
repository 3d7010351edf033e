"""Users' JAX and TensorFlow programs, and generated ones, under XLA."""

import os
import subprocess

from harness import CACHE, REPOSITORY, CommandLineTest

TENSORFLOW = CACHE / "envs/xla-tensorflow/bin/python"

WRONG_WHEN_COMPILED = """
import tensorflow as tf
plain = tf.function
def wrong(y):
    return y * 2 + 1 if y.dtype.is_floating else y
tf.function = lambda model, **how: plain(lambda *xs: tf.nest.map_structure(wrong, model(*xs)), **how)
"""

INPUTS = "inputs = (np.random.randn(8, 16).astype(np.float32), np.array([1, 3, 3]))\n"

# In each, FAULT stands for a factor.
PROGRAMS = {
    "jax": """
import jax, jax.numpy as jnp, numpy as np
w = np.random.randn(16, 32).astype(np.float32)
def model(x, ids):
    compiled = not jax.config.jax_disable_jit
    h = jax.nn.gelu(x @ w) * FAULT
    _, ys = jax.lax.scan(lambda state, row: (jnp.tanh(state + row), state), h[0], h)
    return {"h": h, "p": jax.nn.softmax(ys)[ids], "low": (h.astype(jnp.bfloat16) * 3 + 1).sum(0)}
""",
    "tensorflow": """
import tensorflow as tf, numpy as np
w = tf.Variable(np.random.randn(16, 32).astype(np.float32))
def model(x, ids):
    compiled = not tf.executing_eagerly()
    h = tf.nn.gelu(x @ w) * FAULT
    return {"h": h, "p": tf.gather(tf.vectorized_map(tf.nn.softmax, h), ids), "top": tf.argmax(h, -1)}
""",
}


class XlaPrograms(CommandLineTest):
    def check(self, framework, fault, *words, status):
        if not (CACHE / f"envs/xla-{framework}").exists():
            self.skipTest(f"xla-{framework} is not installed")
        (self.folder / "mine.py").write_text(PROGRAMS[framework].replace("FAULT", fault) + INPUTS)
        settings = ["model.path=mine.py", f"model.type={framework}", "cmp.bug_presence=crash"]
        return self.isomer("run", *settings, *words, status=status)

    def test_a_sound_program_passes_with_its_gradients(self):
        for framework in PROGRAMS:
            with self.subTest(framework):
                said = self.check(framework, "1", "mgen.grad_check=true", status=0)
                self.assertRegex(said, r"program \(1 call, 1 compiled graph\): (ok|partly checked)")

    def test_a_small_error_is_found_and_its_script_shows_it(self):
        for framework in PROGRAMS:
            with self.subTest(framework):
                root = self.folder / framework
                said = self.check(framework, "(1.001 if compiled else 1)", f"cmp.save={root}", status=1)
                self.assertIn("output['h'] differs", said)
                summary = self.summary(root)
                (finding,) = summary["findings"]
                self.assertEqual(
                    self.python(root / finding["dir"] / "repro.py", summary["backend"]["python"]), 1
                )


class GeneratedPrograms(CommandLineTest):
    def setUp(self):
        super().setUp()
        if not TENSORFLOW.exists():
            self.skipTest("xla-tensorflow is not installed")

    def test_the_workers_own_tests_pass(self):
        backends = REPOSITORY / "include/isomer/impl/backends"
        path = os.pathsep.join(str(backends / each) for each in ("worker", "xla-tensorflow"))
        command = [TENSORFLOW, "-B", "-m", "unittest", "tensorflow_worker"]
        how = {"cwd": REPOSITORY / "tests/backends", "env": os.environ | {"PYTHONPATH": path}}
        done = subprocess.run(command, capture_output=True, text=True, check=False, **how)
        self.assertEqual(done.returncode, 0, done.stderr[-4000:])

    def test_a_campaign_reduces_a_program_to_a_script_that_shows_a_planted_fault(self):
        (self.folder / "sitecustomize.py").write_text(WRONG_WHEN_COMPILED)
        faulty = {"PYTHONPATH": str(self.folder)}
        words = ["backend.type=xla", "mgen.programs=1", "fuzz.seed=1", "fuzz.cases=3", "fuzz.root=c"]
        self.isomer("fuzz", *words, env=faulty)
        summary = self.summary("c")
        self.assertEqual(summary["programs"], 3)
        finding = next(each for each in summary["findings"] if each["kind"] == "wrong-result")
        self.assertEqual(len(finding["ops"]), 1)
        for variables, status in ((faulty, 1), ({}, 0)):
            command = [TENSORFLOW, self.folder / "c" / finding["dir"] / "short.py"]
            done = subprocess.run(command, env=os.environ | variables, capture_output=True, check=False)
            self.assertEqual(done.returncode, status, done.stderr)
