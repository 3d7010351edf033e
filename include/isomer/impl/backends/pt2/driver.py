"""torch.compile with Inductor. The baseline is eager PyTorch."""

from __future__ import annotations

import contextlib
import functools
import gc
import itertools
import os
import sys
import warnings
import zlib
from collections.abc import Sequence
from typing import Any

import isomer_batch
import isomer_inductor_feedback as feedback
import isomer_libtorch
import isomer_modes
import numpy as np
import torch
from isomer_headers import keep_headers, keep_trial_builds
from isomer_inductor_seeds import seeds as seeds
from isomer_modes import Model, in_modes
from isomer_programs import SHARED_OPERANDS, compilations, plain_words, root_cause
from isomer_protocol import Array, Settings, kept_for_reruns
from isomer_script import Script
from isomer_tasks import TASKS

VERSION = torch.__version__
PASSES = list(isomer_modes.SWITCHES)
PROGRAM_TASKS = TASKS
KNOWN_PASSES: list[str] = []

fired = feedback.fired

_ONE_STOCK_IN = 64
_ONE_THROUGH_DYNAMO_IN = 8


def start(target: str) -> None:
    if target == "cuda" and not torch.cuda.is_available():
        sys.exit("the target cuda needs a GPU and a CUDA build of PyTorch, and torch.cuda finds none")
    warnings.simplefilter("ignore")
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = os.path.join(os.environ["TMPDIR"], "inductor")
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    os.environ["TORCHINDUCTOR_FX_GRAPH_CACHE"] = os.environ["TORCHINDUCTOR_AUTOGRAD_CACHE"] = "0"
    os.environ.setdefault("TORCHINDUCTOR_VEC_ISA_OK", "1")  # Spares a trial build for each instruction set.
    os.environ.setdefault("SYMPY_CACHE_SIZE", "100000")
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    if torch.__version__ >= "2.8":  # Before that, Inductor precompiles none.
        keep_headers()
        keep_trial_builds()
    run(lambda x: (x.sin() + 1,), {"x": np.ones(20, np.float32)}, Settings(target))
    KNOWN_PASSES.extend(feedback.watch())
    gc.freeze()
    gc.set_threshold(50_000)


def call(model: Model, inputs: dict[str, Array], settings: Settings) -> list[Array]:
    if settings.target == "cuda":
        torch.set_default_device("cuda")
        torch.backends.cuda.matmul.allow_tf32 = False
        torch.backends.cudnn.enabled = False  # It may choose Winograd or FFT convolutions.
    torch.set_num_threads(3 if settings.threaded else 1)
    tensors = [torch.from_numpy(x).to(settings.target) for x in inputs.values()]
    if settings.bfloat16:
        tensors = [x.view(torch.bfloat16) if x.dtype == torch.uint16 else x for x in tensors]
    outputs = [y.detach().cpu() for y in model(*tensors)]
    if settings.target == "cuda":  # Changes to the inputs are looked for in the arrays.
        for x, tensor in zip(inputs.values(), tensors):
            torch.from_numpy(x).view(tensor.dtype).copy_(tensor.detach())
    if settings.bfloat16:
        outputs = [y.view(torch.uint16) if y.dtype == torch.bfloat16 else y for y in outputs]
    return [y.numpy() for y in outputs]


def with_parameters(model: Model) -> Model:
    """Only parameters are frozen."""
    for name, x in model.__globals__.items():
        if isinstance(x, torch.Tensor):
            model.__globals__[name] = torch.nn.Parameter(x, requires_grad=False)
    return model


def build(model: Model, settings: Settings) -> Any:
    if model.__defaults__:  # A model with gradients takes its forward pass as a parameter.
        return functools.partial(model, forward=build(model.__defaults__[0], settings))
    if "freezing" in settings.modes:
        model = with_parameters(model)
    if settings.modes or settings.disabled_passes:
        dynamic = settings.dynamic or (None if "auto-dynamic" in settings.modes else False)
        function = in_modes(model, settings, {}, fullgraph=True, dynamic=dynamic)
        return torch.no_grad()(function) if settings.modes else function
    return torch.compile(model, fullgraph=True, dynamic=settings.dynamic)


def resized(x: Array, sizes: dict[int, int]) -> Array:
    """Repeats or cuts each axis, and keeps the layout."""
    shape: tuple[int, ...] = x.shape
    y = np.empty_like(x, shape=[sizes.get(size, size) for size in shape])
    y[...] = x[np.ix_(*(np.arange(new) % old for new, old in zip(y.shape, x.shape)))]
    return y


def at_other_sizes(model: Model, inputs: dict[str, Array], settings: Settings) -> list[dict[str, Array]]:
    """The inputs with as many axes resized as eager PyTorch allows; nothing if it allows none."""
    own = {size for x in inputs.values() for size in x.shape}
    sizes: dict[int, int] = {}
    # Dynamo takes 0 and 1 for constants, and equal sizes for one symbol.
    for size in sorted(own - {0, 1}, reverse=True):
        taken = own | set(sizes.values())
        least = size + 17 if size < 8 and not sizes else size + 1 if size < 24 else size // 2 + 1
        wider = sizes | {size: next(other for other in itertools.count(least) if other not in taken)}
        with contextlib.suppress(Exception):
            call(model, {name: resized(x, wider) for name, x in inputs.items()}, settings)
            sizes = wider
    return [{name: resized(x, sizes) for name, x in inputs.items()}] if sizes else []


def warm_ups(model: Model, inputs: dict[str, Array], settings: Settings) -> list[dict[str, Array]]:
    """The inputs of earlier calls, so that the judged one finds code that was made for them."""
    others = []
    if settings.dynamic or "auto-dynamic" in settings.modes or "caches" in settings.modes:
        others += at_other_sizes(model, inputs, settings)
    if "caches" in settings.modes:
        others.append({name: x.copy("K") for name, x in inputs.items()})
    return others


@kept_for_reruns
def compiled(model: Model, settings: Settings) -> Any:
    return build(model, settings)


def execute(model: Model, inputs: dict[str, Array], settings: Settings) -> list[Array]:
    function = compiled(model, settings) if settings.optimise else model
    if settings.optimise and (settings.dynamic or settings.modes):
        for others in warm_ups(model, inputs, settings):
            call(function, others, settings)
    return call(function, inputs, settings)


script = Script(execute, isomer_libtorch, isomer_modes)


def run(model: Model, inputs: dict[str, Array], settings: Settings) -> list[Array]:
    if not settings.optimise:
        return execute(model, inputs, settings)
    if settings.again:
        return call(compiled(model, settings), inputs, settings)
    from torch._dynamo.exc import BackendCompilerFailed, Unsupported

    before = compilations()
    try:
        outputs = execute(model, inputs, settings)
    except Unsupported as refusal:
        raise NotImplementedError(refusal) from None
    except Exception as error:
        if complaint := plain_words(error):
            raise RuntimeError(complaint) from error
        if SHARED_OPERANDS in str(error):
            raise NotImplementedError("torch.cond takes no operands that share their storage") from None
        if type(error) is BackendCompilerFailed:  # Its first line is the same for every cause.
            raise RuntimeError(root_cause(error)) from error
        raise
    if compilations() == before and "aot" not in settings.modes:
        raise NotImplementedError("torch.compile ran the function without compiling it")
    return outputs


def _call_lowered(function: Model, settings: Settings, inputs: dict[str, Array]) -> list[Array]:
    with torch.compiler.set_stance("fail_on_recompile"):
        return call(function, inputs, settings)


def _lower(model: Model, inputs: dict[str, Array], settings: Settings) -> Any:
    """None leaves it to the stock path."""
    draw = zlib.crc32(model.__code__.co_code)
    if not isomer_batch.can_wait(settings) or draw % _ONE_STOCK_IN == 0:
        return None
    other_modes = set(settings.modes) - {"graph-passes"}
    tests_dynamo = settings.dynamic or other_modes or settings.disabled_passes or model.__defaults__
    if settings.modes and not tests_dynamo:
        function = isomer_batch.without_dynamo(model, graph_passes_only=True)
        with contextlib.suppress(Exception):  # A pass may leave a node that only lowering can take.
            call(function, inputs, settings)
            return functools.partial(_call_lowered, function, settings)
    if tests_dynamo or draw % _ONE_THROUGH_DYNAMO_IN == 0:
        function = build(model, settings)
    else:
        function = isomer_batch.without_dynamo(model)
    before = compilations()
    for given in [*warm_ups(model, inputs, settings), inputs]:
        with contextlib.suppress(Exception):  # It shows again when the graph is run.
            call(function, given, settings)
    return functools.partial(_call_lowered, function, settings) if compilations() > before else None


def compile_many(jobs: Sequence[tuple[Model, dict[str, Array], Settings]]) -> list[Any]:
    with isomer_batch.batch():
        return [feedback.told_when_called(_lower(*job)) for job in jobs]
