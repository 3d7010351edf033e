"""torch.compile with Inductor. The baseline is eager PyTorch."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from isomer_protocol import BFLOAT16, Array, Settings

Model = Callable[..., Sequence[Any]]

VERSION = torch.__version__

# For each name, the Inductor options that switch it off.
_SWITCHES: dict[str, dict[str, object]] = {
    "pattern_matcher": {"pattern_matcher": False},
    "split_cat_fx_passes": {"split_cat_fx_passes": False},
    "joint_graph_constant_folding": {"joint_graph_constant_folding": False},
    "reorder_for_locality": {"reorder_for_locality": False},
    "layout_optimization": {"layout_optimization": False},
    "inplace_buffers": {"inplace_buffers": False},
    "allow_buffer_reuse": {"allow_buffer_reuse": False},
    "unroll_reductions": {"unroll_reductions_threshold": 1},
    "cpp.enable_loop_tail_vec": {"cpp.enable_loop_tail_vec": False},
    "fusion": {"max_fusion_size": 1},
    "vectorisation": {"cpp.simdlen": 1},
}
PASSES = list(_SWITCHES)

_THREADS = 3


def start(target: str) -> None:
    if target == "cuda":
        if not torch.cuda.is_available():
            sys.exit("the target cuda needs a GPU and a CUDA build of PyTorch, and torch.cuda finds none")
        torch.set_default_device("cuda")
        torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    warnings.simplefilter("ignore")
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = os.path.join(os.environ["TMPDIR"], "inductor")
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    os.environ.setdefault("TORCHINDUCTOR_VEC_ISA_OK", "1")  # Spares a trial build for each instruction set.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    run(lambda x: (x.sin() + 1,), {"x": np.ones(20, np.float32)}, Settings(target))


def _to_tensor(array: Array, target: str) -> Any:
    tensor = torch.from_numpy(array).to(target)
    return tensor.view(torch.bfloat16) if array.dtype == BFLOAT16 else tensor


def _to_array(tensor: Any) -> Any:
    return (tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor).cpu().numpy()


def _call(model: Model, inputs: dict[str, Array], settings: Settings) -> list[Array]:
    torch.set_num_threads(_THREADS if settings.threaded else 1)
    tensors = [_to_tensor(array, settings.target) for array in inputs.values()]
    outputs = [_to_array(output) for output in model(*tensors)]
    if settings.target != "cpu":  # The worker looks for changes in the arrays.
        for array, tensor in zip(inputs.values(), tensors):
            array[...] = _to_array(tensor)
    return outputs


def _options(settings: Settings) -> dict[str, object]:
    return {key: value for name in settings.disabled_passes for key, value in _SWITCHES[name].items()}


def run(model: Model, inputs: dict[str, Array], settings: Settings) -> list[Array]:
    if not settings.optimise:
        return _call(model, inputs, settings)
    from torch._dynamo.exc import Unsupported
    from torch._dynamo.utils import counters

    torch.compiler.reset()
    counters.clear()
    compiled = torch.compile(model, fullgraph=True, dynamic=settings.dynamic, options=_options(settings))
    try:
        outputs = _call(compiled, inputs, settings)
    except Unsupported as refusal:
        raise NotImplementedError(refusal) from None
    if not counters["aot_autograd"]["ok"]:
        raise NotImplementedError("torch.compile ran the function without compiling it")
    return outputs


def script(settings: Settings, bfloat16: bool) -> str:
    arguments = "".join(
        [", dynamic=True" * settings.dynamic, f", options={_options(settings)}" * bool(_options(settings))]
    )
    on_gpu = settings.target == "cuda"
    lines = [
        "def run(model, inputs, optimise):",
        f"    torch.set_num_threads({_THREADS if settings.threaded else 1})",
    ]
    lines.append(f"    tensors = [torch.from_numpy(x){'.cuda()' * on_gpu} for x in inputs.values()]")
    if bfloat16:
        lines.append(
            "    tensors = [x.view(torch.bfloat16) if x.dtype == torch.uint16 else x for x in tensors]"
        )
    lines.append(
        f"    outputs = (torch.compile(model, fullgraph=True{arguments}) if optimise else model)(*tensors)"
    )
    if bfloat16:
        lines.append(
            "    outputs = [y.view(torch.uint16) if y.dtype == torch.bfloat16 else y for y in outputs]"
        )
    lines.append(f"    return [y{'.cpu()' * on_gpu}.numpy() for y in outputs]")
    if on_gpu:
        lines.insert(0, 'torch.set_default_device("cuda")')
        lines.insert(1, "torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False\n")
    return "\n".join(lines)
