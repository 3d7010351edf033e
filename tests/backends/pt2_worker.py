"""The Python side of the pt2 backend, against the installed PyTorch. tests/cli/test_inductor.py runs it."""

import contextlib
import tempfile
import unittest
from pathlib import Path
from random import Random
from unittest import mock

import driver
import isomer_batch
import isomer_libtorch
import isomer_programs
import isomer_rehearsal
import isomer_tasks
import isomer_values
import numpy as np
import torch
import torch.nn.functional as F
from isomer_generator import Draft, draw_program, long_program
from isomer_modes import SWITCHES
from isomer_plan import Plan, Statement
from isomer_protocol import Settings
from isomer_samples import from_sample
from isomer_smaller import key_of, valid_steps
from isomer_validity import Undefined, trace
from torch._dynamo.utils import counters
from torch._inductor.graph import GraphLowering

WEIGHTS = torch.linspace(-1, 1, 64).reshape(8, 8)


def setUpModule():
    driver.start("cpu")


def floats(*shapes):
    draws = np.random.default_rng(0)
    return {f"x{i}": draws.standard_normal(shape).astype(np.float32) for i, shape in enumerate(shapes)}


@contextlib.contextmanager
def generated_code():
    code = []
    with mock.patch.object(GraphLowering, "save_output_code", code.append):
        yield code


def lowered(model, inputs, settings):
    """Inductor's code for it, without its comments and with no kernel built."""
    unbuilt = mock.patch.object(isomer_batch, "build_together")
    with generated_code() as code, unbuilt, isomer_batch.batch(), contextlib.suppress(isomer_batch.NotBuilt):
        driver.call(driver.build(model, settings), inputs, settings)
    isomer_batch._kernels.clear()
    return [line for line in code[0].splitlines() if not line.lstrip().startswith("#")]


class Switches(unittest.TestCase):
    def test_each_switch_changes_the_code_of_some_graph(self):
        def chain(x):
            early = x.sin()
            return ((((x @ x).relu() @ x).tanh() @ x).cos() @ x @ x + early @ x,)

        graphs = {
            "pattern_matcher": (lambda x, y: (x @ y + y @ x,), floats((9, 9), (9, 9))),
            "joint_graph_constant_folding": (lambda x: (x * torch.ones_like(x) + 2,), floats((20,))),
            "reorder_for_locality": (lambda x: ((early := x @ x), x.t() @ x, early + 1)[1:], floats((9, 9))),
            "layout_optimization": (lambda x, w: (F.conv2d(x + 1, w),), floats((1, 8, 6, 6), (8, 8, 3, 3))),
            "inplace_buffers": (chain, floats((9, 9))),
            "allow_buffer_reuse": (chain, floats((9, 9))),
            "unroll_reductions": (lambda x: (x.sum(1),), floats((20, 3))),
            "cpp.enable_loop_tail_vec": (lambda x: (x.sin(),), floats((21,))),
            "fusion": (lambda x: (x.softmax(1), x.sum(1)), floats((20, 20))),
            "vectorisation": (lambda x: (x.sin(),), floats((64,))),
        }
        self.assertEqual(graphs.keys(), SWITCHES.keys())
        for name, graph in graphs.items():
            with self.subTest(name):
                usual = lowered(*graph, Settings())
                self.assertEqual(lowered(*graph, Settings()), usual)
                self.assertNotEqual(lowered(*graph, Settings(disabled_passes=(name,))), usual)


class Modes(unittest.TestCase):
    def run_in(self, *modes):
        """The code that was generated for a layer, whose result must be right."""
        scope = {"weights": WEIGHTS.clone(), "F": F}
        exec("def model(x): return (F.linear(x, weights * 2).relu(),)", scope)
        inputs = floats((5, 8))
        counters.clear()
        with generated_code() as code:
            (result,) = driver.run(scope["model"], inputs, Settings(modes=modes))
        np.testing.assert_allclose(result, (inputs["x0"] @ (2 * WEIGHTS.numpy().T)).clip(0), atol=1e-5)
        return "\n".join(code)

    def test_freezing(self):
        self.assertIn("_frozen_param", self.run_in("freezing"))

    def test_automatic_dynamic_shapes(self):
        self.assertRegex(self.run_in("auto-dynamic"), r"\(s\d+, 8\)")

    def test_caches(self):
        self.run_in("caches")
        self.assertGreater(counters["aot_autograd"]["autograd_cache_hit"], 0)

    def test_max_autotune(self):
        self.run_in("freezing", "max-autotune")
        self.assertEqual(counters["inductor"]["select_algorithm_autotune"], 1)

    def test_optional_fusions_are_named_and_can_be_switched_off(self):
        text = plan_of("v0 = torch.cat([torch.tanh(p) for p in x0.chunk(6)])").but(outputs=["v0"]).text()
        path, on = isomer_tasks.save(text)[0], Settings(modes=("optional-fusions",))
        for settings in (on, on._replace(disabled_passes=("batch_tanh",)), Settings()):
            verdict = isomer_tasks.check(path, False, settings)[0]
            self.assertEqual(
                ("batch_tanh" in verdict["fusions"], verdict["differences"]), (settings is on, [])
            )

    def test_cpp_wrapper(self):
        self.assertIn("inductor_entry_impl", self.run_in("cpp-wrapper"))

    def test_a_package_runs_without_python(self):
        with mock.patch("isomer_libtorch.native_program", wraps=isomer_libtorch.native_program) as native:
            self.run_in("aot", "libtorch")
        native.assert_called_once()

    def test_a_package_may_return_none(self):
        settings, x = Settings(modes=("aot", "libtorch")), torch.ones(3)
        y, nothing = isomer_programs.compile_program(lambda x: (x + 1, None), settings)(x)
        self.assertEqual((y.tolist(), nothing), ([2, 2, 2], None))

    def test_a_reproducer_holds_the_modes_that_it_needs_and_no_others(self):
        for modes in ((), ("freezing", "caches"), ("aot", "libtorch")):
            scope = {"__name__": "__main__"}
            exec(script := driver.script(Settings(modes=modes), False), scope)
            self.assertEqual("model_package_loader" in script, "libtorch" in modes)
            self.assertEqual("freezing" in script, "freezing" in modes)
            if "aot" not in modes:
                inputs = floats((5, 5))
                np.testing.assert_allclose(
                    scope["run"](lambda x: (x.t() @ x,), inputs, True)[0],
                    inputs["x0"].T @ inputs["x0"],
                    atol=1e-5,
                )


class Errors(unittest.TestCase):
    def test_cond_declines_operands_that_share_their_storage(self):
        def model(x):
            view = x.permute((0,))
            return torch.cond(x.sum() > 0, lambda: x.clone(), lambda: view.clone()), view

        with self.assertRaisesRegex(NotImplementedError, "share their storage"):
            driver.run(model, floats((3,)), Settings())

    def test_the_first_line_of_an_error_before_inductor_names_its_cause(self):
        broken = mock.patch("torch._inductor.compile_fx.compile_fx", side_effect=KeyError("a planted cause"))
        with broken, self.assertRaises(RuntimeError) as caught:
            driver.run(lambda x: (x.tan(),), floats((3,)), Settings())
        self.assertIn("a planted cause", str(caught.exception).splitlines()[0])


class Batches(unittest.TestCase):
    def test_a_batch_has_the_kernels_and_results_of_the_stock_path(self):
        graphs = [
            (lambda x, y: ((x.t() + y).reshape(-1)[::3].exp(), x.amax(0)), floats((9, 20), (20, 9))),
            (lambda x: (F.avg_pool2d(x, 2).softmax(-1),), floats((1, 3, 8, 20))),
        ]
        isomer_batch._kernels.clear()
        with mock.patch.multiple(driver, _ONE_STOCK_IN=2**40, _ONE_THROUGH_DYNAMO_IN=2**40):
            functions = driver.compile_many([(*graph, Settings()) for graph in graphs])
        with generated_code() as stock:
            for function, (model, inputs) in zip(functions, graphs):
                for ours, theirs in zip(function(inputs), driver.run(model, inputs, Settings())):
                    np.testing.assert_array_equal(ours, theirs)
        self.assertGreaterEqual(len(isomer_batch._kernels), len(graphs))
        for source in isomer_batch._kernels:
            self.assertIn(source, "\n".join(stock))

    def test_graph_passes_fire_with_no_code_generated(self):
        inputs = floats((9, 9), (9, 9))
        job = lambda x, y: (x @ y + y[0],), inputs, Settings(modes=("graph-passes",))
        counters.clear()
        with generated_code() as code, mock.patch.object(driver, "_ONE_STOCK_IN", 2**40):
            (function,) = driver.compile_many([job])
        x, y = inputs.values()
        np.testing.assert_allclose(function(inputs)[0], x @ y + y[0], atol=1e-5)
        self.assertEqual(code, [])
        self.assertGreater(counters["inductor"]["pattern_matcher_count"], 0)


def plan_of(*lines):
    statements = [
        Statement(line.removeprefix("v0 = "), "any", "other", "v0" if line.startswith("v0 = ") else "")
        for line in lines
    ]
    return Plan(1, arguments={"x0": [["torch.arange(6.0)", ""]]}, statements=statements)


class Generator(unittest.TestCase):
    def test_samples_reach_400_operators(self):
        operators = set()
        for seed in range(7000):
            draft = Draft(Random(seed))
            draft.extend(from_sample)
            operators |= draft.trace.operators
        self.assertGreaterEqual(len(operators), 400)

    def test_far_values_are_finite_and_reach_both_ends_of_each_dtype(self):
        scope = {"torch": torch, "seed": torch.Generator().manual_seed}
        for dtype in ("float16", "bfloat16", "float32", "float64"):
            drawn = [eval(isomer_values.tensor(Random(seed), [9], dtype, "far"), scope) for seed in range(20)]
            self.assertTrue(all(x.dtype == getattr(torch, dtype) and x.isfinite().all() for x in drawn))
            self.assertTrue(any(x.square().isinf().any() for x in drawn))
            self.assertTrue(any((x[x != 0].square() == 0).any() for x in drawn))

    def test_a_seed_gives_one_program(self):
        for seed in range(60):
            self.assertEqual(draw_program(seed).text(), draw_program(seed).text())

    def test_a_rehearsal_doubts_a_wrong_decomposition_alone(self):
        plan = plan_of("v0 = x0.sinc()")
        eager = trace(plan).values[0]
        self.assertFalse(isomer_rehearsal.looks_doubtful(plan, eager))
        for wrong in (
            torch.sin,
            lambda x: (x * torch.pi).sin().div(x * torch.pi).nan_to_num(1).double(),
            int,
        ):
            with mock.patch.dict(isomer_rehearsal._decompositions(), {torch.ops.aten.sinc.default: wrong}):
                self.assertTrue(isomer_rehearsal.looks_doubtful(plan, eager))

    def test_the_steps_of_a_program_lead_down(self):
        for seed in range(20):
            plan = long_program(Random(seed))
            lengths = [len(step.plan.statements) for step in valid_steps(plan, "output")]
            self.assertLess(min(lengths), len(plan.statements))

    def test_updates_through_views_share_a_key_unless_the_view_is_undone_by_its_own_code(self):
        def key(view):
            statements = [Statement("", view, "view"), Statement("", "add_", "update")]
            return key_of(Plan(1, statements=statements))

        self.assertEqual(key("transpose"), key("select"))
        self.assertEqual(key("unfold"), "unfold+update")

    def test_programs_without_one_defined_result_are_refused(self):
        trace(plan_of("x0[1:] = x0[:-1].clone()", "x0[:3] += x0[3:]", "x0.mul_(x0)"))
        trace(plan_of("v0 = torch.native_group_norm(x0.view(1, 2, 3), None, None, 1, 2, 3, 1, 0.1)[0]"))
        for lines in (
            ["x0[::2].add_(x0[:3])"],
            ["x0[torch.tensor([1, 1])] = x0[2:4].clone()"],
            ["v0 = x0.expand(2, 6)", "v0[0].add_(1)"],
            ["v0 = torch.searchsorted(-x0, x0)"],
            ["v0 = torch.rand_like(x0)"],
            ["v0 = x0 > 1", "v0.view(torch.uint8).neg_()"],
            ["v0 = x0[:2].clone()", "torch.sin(x0, out=v0)"],
            ["v0 = x0.clone()", "torch.linalg.norm(x0.view(2, 3), 'fro', (0, 1), out=v0)"],
            ["v0 = torch.special.legendre_polynomial_p(x0, 2**60)"],
            ["v0 = x0.view(2, 3).topk(2, sorted=False)[0]"],
            ["v0 = x0.long().index_add(0, torch.arange(6), x0.long(), alpha=0.5)"],
            ["v0 = x0[:0].repeat(-2)"],
            ["v0 = torch.grid_sampler_2d(x0.view(1, 1, 2, 3), x0.view(1, 1, 3, 2) * 1e30, 0, 2, True)"],
            ["v0 = F.pixel_unshuffle(x0[:0].view(0, 1, 2, 2), 2)"],
            ["v0 = x0[:0].int().softmax(0)"],
            ["v0 = x0[:1].clone().expand(2)", "F.batch_norm(x0.view(3, 2), v0, x0[:2] + 1, training=True)"],
            ["v0 = torch.native_group_norm(x0.view(1, 2, 3), None, None, 1, 2, 2, 1, 0.1)[0]"],
            ["v0 = torch.native_group_norm(x0.view(3, 2, 1), None, None, 1, 2, 3, 1, 0.1)[0]"],
            ["torch._foreach_add_([x0[:4]], [x0[2:]])"],
        ):
            with self.subTest(lines), self.assertRaises(Undefined):
                trace(plan_of(*lines))


class Verdicts(unittest.TestCase):
    def kinds(self, eager, compiled, values):
        """Of the differences between two expressions, the second standing for a compiler's code."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "program.py")
            imports = "from torch import *\nfrom torch import nn, special"
            path.write_text(f"{imports}\nmodel = lambda x: {eager}\ninputs = (tensor({values}),)")
            model, calls = isomer_programs.load(path)
            other = eval(f"lambda x: {compiled}", vars(torch).copy())
            verdict = isomer_programs.verdict_on(
                isomer_programs.Expectation(path, False), model, calls, other
            )
        return [difference["kind"] for difference in verdict.differences]

    def test_what_hangs_on_a_nan_or_on_the_sign_of_a_zero_is_disputed(self):
        self.assertEqual(self.kinds("(x > 0).float()", "1 - (x <= 0).float()", "[nan, 1]"), ["disputed"])
        self.assertEqual(self.kinds("atan2(x * 0, x)", "atan2(zeros_like(x), x)", "[-1.0]"), ["disputed"])

    def test_a_nan_that_loses_against_an_infinity_is_disputed(self):
        eager, compiled = "(x[:1] - x[1]).nan_to_num(0).relu()", "(x[:1] - x[1]).relu()"
        self.assertEqual(self.kinds(eager, compiled, "[nan, inf]"), ["disputed"])

    def test_a_difference_of_two_infinities_inside_an_operator_is_disputed(self):
        eager = "nn.functional.multi_margin_loss(x, tensor([0]))"
        self.assertEqual(
            self.kinds(eager, "(1 - x[0, 0] + x[0, 1]).relu() / 2", "[[inf, inf]]"), ["disputed"]
        )

    def test_a_mean_that_is_exact_in_eager_may_be_rounded(self):
        values = "[2**-24, 1 + 2**-23, -1 - 2**-23, 0]"
        self.assertEqual(self.kinds("std_mean(x)[1]", "(x[0] + x[1] + x[2]) / 4", values), [])
        self.assertEqual(self.kinds("std_mean(x)[1]", "x.mean() + 2**-24", "[1.0, -1]"), ["wrong-result"])

    def test_a_cast_that_underflows_may_be_skipped(self):
        self.assertEqual(self.kinds("x.half().float()", "x.clone()", "[1e-9, -1e-30]"), [])
        self.assertEqual(self.kinds("x.half().float()", "x + 1e-6", "[1e-9, -1e-30]"), ["wrong-result"])
        self.assertEqual(self.kinds("x.half().float()", "x + 1e-9", "[0.0, 0]"), ["wrong-result"])

    def test_a_product_that_is_exact_in_eager_may_be_rounded(self):
        values = "[[-6, 7, 8, -8, -7], [3379.2158] * 5]"
        for eager in ("dot(x[0], x[1])", "(x[:1] @ x[1])[0]", "(x[:1] @ x[1:].T)[0, 0]"):
            with self.subTest(eager):
                self.assertEqual(self.kinds(f"({eager}).sin()", "(x[0] * x[1]).sum().sin()", values), [])
        self.assertEqual(self.kinds("dot(x, x)", "dot(x, x) + 1", "[1000.0, 1000]"), ["wrong-result"])

    def test_float64_is_judged_alike_where_its_squares_overflow_or_vanish(self):
        for scale in (1e-250, 1, 1e250):
            with self.subTest(scale):
                values = f"[{0.1 * scale}, {0.2 * scale}, {-0.3 * scale}], dtype=float64"
                self.assertEqual(
                    self.kinds("x.cumsum(0)", "x.flip(0).sum() - x.flip(0).cumsum(0).flip(0) + x", values), []
                )
                self.assertEqual(self.kinds("x.cumsum(0)", "x.cumsum(0) * 1.001", values), ["wrong-result"])

    def test_an_interpolation_may_pass_on_a_nan_whose_weight_is_zero(self):
        eager = "nn.functional.interpolate(x, 2, mode='linear')"
        self.assertEqual(self.kinds(eager, "x + 0 * x.flip(2)", "[[[nan, 1]]]"), [])
        self.assertEqual(self.kinds(eager, "x + 0.1 * x.flip(2)", "[[[2.0, 1]]]"), ["wrong-result"])

    def test_the_bits_of_a_running_mean_are_rounded(self):
        mean = "(m := x[0] * 0, native_batch_norm(x, None, None, m, m + 1, True, 0.3, 0.1))[0]"
        bits = f"{mean}.view(int32)"
        self.assertEqual(self.kinds(bits, f"{bits} + 1", "[[1.0], [0.7]]"), [])
        self.assertEqual(self.kinds(mean, f"{mean} * 1.001", "[[1.0], [0.7]]"), ["wrong-result"])

    def test_a_nan_that_should_not_be_read_is_no_excuse(self):
        self.assertEqual(self.kinds("x[1:] + 1", "x[1:] + 1 + 0 * x[0]", "[nan, 1]"), ["wrong-result"])

    def test_a_function_of_integers_has_rounding_errors_too(self):
        self.assertEqual(
            self.kinds("special.bessel_y1(x)", "special.bessel_y1(x.double()).float()", "[5, 2]"), []
        )
        self.assertEqual(self.kinds("x.sin()", "x.sin() * 1.0001", "[5, 2]"), ["wrong-result"])
