"""TorchScript from Python, with eager ATen as the baseline.

It writes the reproducers, and stands in for the native worker when `backend.python` is given.
"""

from __future__ import annotations

import os
import re
import sys
import warnings
from typing import Any

import torch
from isomer_protocol import Array, Settings
from isomer_script import Script

VERSION = torch.__version__
PASSES = ["oneDNN fuser"]

# The fuser has no fallback for what oneDNN declines. A reorder is the fuser's own, so failing there is a bug.
_DECLINED = re.compile("could not (add op|set attribute|append|create a primitive descriptor(?!.*reorder)).*")


def start(target: str) -> None:
    warnings.simplefilter("ignore")
    if target == "cuda" and not torch.cuda.is_available():
        sys.exit("the target cuda needs a GPU and a CUDA build of PyTorch, and torch.cuda finds none")


def to_tensors(inputs: dict[str, Array], settings: Settings) -> list[Any]:
    tensors = [torch.from_numpy(x).to(settings.target) for x in inputs.values()]
    if settings.bfloat16:
        tensors = [x.view(torch.bfloat16) if x.dtype == torch.uint16 else x for x in tensors]
    return tensors


def execute(model: Any, inputs: dict[str, Array], settings: Settings) -> list[Array]:
    if settings.target == "cuda":
        torch.backends.cuda.matmul.allow_tf32 = False
        torch.backends.cudnn.enabled = False  # It may choose Winograd or FFT convolutions.
    torch.set_num_threads(3 if settings.threaded else 1)
    if settings.optimise:
        # oneDNN's cache confuses the kernels of different graphs.
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "0")
        torch.jit.enable_onednn_fusion("oneDNN fuser" not in settings.disabled_passes)
        model = torch.jit.script(model)
        for _ in range(2):  # The executor profiles a run before it fuses.
            model(*(x.clone() for x in to_tensors(inputs, settings)))
    outputs = model(*to_tensors(inputs, settings))
    if settings.bfloat16:
        outputs = [y.view(torch.uint16) if y.dtype == torch.bfloat16 else y for y in outputs]
    return [y.cpu().numpy() for y in outputs]


def run(model: Any, inputs: dict[str, Array], settings: Settings) -> list[Array]:
    if settings.optimise:
        try:
            torch.jit.script(model)  # Cached for the run.
        except RuntimeError as refusal:
            raise NotImplementedError(refusal) from None
    try:
        return execute(model, inputs, settings)
    except RuntimeError as error:
        if declined := _DECLINED.search(str(error)):
            raise NotImplementedError(declined[0]) from None
        raise


script = Script(execute)
