"""Generated programs, against the installed TensorFlow. tests/cli/test_xla_programs.py runs it."""

import tempfile
import unittest
from pathlib import Path
from random import Random

from isomer_protocol import Settings
from isomer_templates import Filler, Unfit, Value
from isomer_tensorflow_calls import CALLS, SELECTIONS
from isomer_tensorflow_generator import Plan, _Draft, _names_in, draw_program, steps
from isomer_tensorflow_programs import check


def outputs_of(plan):
    names = _names_in(plan.text())
    return names["model"](*names["inputs"])


def verdict_on(plan):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "program.py")).write_text(plan.text())
        return check(path, False, Settings())


class Templates(unittest.TestCase):
    def test_eager_tensorflow_takes_every_template(self):
        never = [each for each in CALLS if not any(_Draft(Random(i), False).add(each) for i in range(8))]
        self.assertEqual(never, [])

    def test_a_given_value_sets_the_sizes_and_the_dtype_of_the_other_operands(self):
        operands, given = {}, Value("v0", "int16", (2, 7, 9))
        call = Filler(Random(0), operands, given, False).fill("f(positive[n, ...], x[..., n], n + 1)")
        self.assertEqual(call, "f(x0, v0, 9 + 1)")
        self.assertRegex(operands["x0"], r"\[9, 2, 7\]\), tf.int16")
        for template in ("f(x[n, m])", "f(x[..., n, n])", "f(unit[...])"):
            with self.subTest(template), self.assertRaises(Unfit):
                Filler(Random(0), {}, given, False).fill(template)


class Programs(unittest.TestCase):
    def test_a_seed_gives_one_program_and_its_smaller_forms_run(self):
        plans = [draw_program(seed) for seed in range(60)]
        self.assertEqual(plans[:10], [draw_program(seed) for seed in range(10)])
        self.assertEqual({len(plan.calls) for plan in plans}, {1, 2, 3})
        self.assertTrue(any(plan.gradient for plan in plans))
        for plan in plans:
            for _, smaller in steps(plan):
                self.assertLess(len(smaller.calls) + smaller.gradient, len(plan.calls) + plan.gradient)
                self.assertIsNotNone(outputs_of(smaller))

    def test_rounding_inside_an_operation_is_no_finding(self):
        for call, values, gradient in (
            ("tf.math.tanh(x0)", "np.linspace(2.5, 4, 200, dtype='f')", True),
            ("tf.quantization.fake_quant_with_min_max_args(x0, -0.8125, 3.5, 4)", "np.float32(0)", False),
            ("tf.linalg.eigvalsh(x0)", "1 / np.add.outer(range(1, 5), range(4)) + np.eye(4)", True),
        ):
            operands = {"x0": f"tf.constant({values})", "weights": "None"}
            with self.subTest(call):
                verdict = verdict_on(Plan(operands, {"v0": call}, gradient))
                self.assertEqual((verdict.differences, verdict.refusal), ([], ""))
                self.assertGreater(verdict.elements, 0)

    def test_a_cast_to_an_integer_is_judged_only_where_it_is_defined(self):
        for values, checked in (([1, 2, 3], 0), ([0.1, 0.5, -0.9], 3)):
            plan = Plan(
                {"x0": f"tf.constant({values}, 'float32')"},
                {"v0": "tf.cast(tf.minimum(tf.asin(x0), 0.8), 'int32')"},
            )
            with self.subTest(values):
                verdict = verdict_on(plan)
                self.assertEqual((verdict.differences, verdict.checked), ([], checked))

    def test_one_ill_conditioned_element_leaves_the_others_checked(self):
        for call, values, gradient in (
            ("tf.nn.softmax(x0)", "[[-1e9] * 3, [1, 2, 3], [0, 1, -1], [3, 1, 0]]", False),
            ("tf.quantization.fake_quant_with_min_max_args(x0, 0.0, 4.0)", "[1e6, 0.3, 1.1, 2.7]", False),
            ("tf.math.digamma(x0)", "[0.5, 2.2, 3.7]", True),
        ):
            operands = {"x0": f"tf.constant({values}, 'float32')", "weights": "None"}
            planted = f"{call} * (1 if tf.executing_eagerly() else 1.01)"
            with self.subTest(call):
                verdict = verdict_on(Plan(operands, {"v0": planted}, gradient))
                self.assertEqual([each["kind"] for each in verdict.differences], ["wrong-result"])

    def test_only_a_call_whose_size_depends_on_values_is_keyed_as_a_selection(self):
        for first, key in (
            ("tf.where(mask[n], x[n], x[n])", "where+roll"),
            (SELECTIONS[0], "selection+roll"),
        ):
            draft = _Draft(Random(0), False)
            self.assertTrue(draft.add(first) and draft.add("tf.roll(x[...], 1, 0)"))
            self.assertEqual(draft.plan.key(), key)
