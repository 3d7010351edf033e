"""
Bug: `angle` with `out=` throws on dynamic shapes
Kind: error
Cause: `meta_angle_out` passes symbolic sizes to `_resize_output_`, which takes only concrete ones
Source: fresh program
Report: none found
"""
# Seen with PyTorch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import copy
import torch
from collections.abc import Callable
from typing import Any

torch.manual_seed(0)
import torch.nn.functional as F


def seed(number):
    return torch.Generator().manual_seed(number)


def model(x100):
    torch.angle(x100, out=x100)


inputs = [
    (
        torch.tensor([float("inf"), 0.5, -2.5, 1.0, 30.0, -100.0, 3.0, 30.0, float("nan"), 3.0, 0.0, float("-inf"), -2.5, 3.0, float("nan"), 0.0010000000474974513, 1.0, 3.0, float("-inf"), -100.0, 3.0, 0.0010000000474974513, 0.0010000000474974513, float("-inf"), 3.0, -1.0, 0.0010000000474974513, float("-inf"), -100.0, 3.0, -1.0, -2.5, -100.0, 0.0, 30.0, 1.0, 30.0, float("-inf"), -1.0, -100.0, float("nan"), float("inf"), 0.5, -1.0, 1.0, 1.0, float("nan")], dtype=torch.float32),
    ),
]

Model = Callable[..., Any]
def in_modes(model, options, **how):
    from torch._inductor import config
    function: Model = torch.compile(model, options=options, **how)
    return function

@torch.no_grad()
def observe(function):
    for number, arguments in enumerate(copy.deepcopy(inputs), 1):
        torch.manual_seed(number)
        output = function(*arguments)
    return output

observe(copy.deepcopy(model))  # In eager, it runs.
try:
    torch.set_num_threads(1)
    compiled = in_modes(model, {'fallback_random': True}, dynamic=True)
    observe(compiled)
except Exception:
    traceback.print_exc()
    sys.exit(1)
