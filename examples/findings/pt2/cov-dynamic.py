"""
Bug: `cov` with weights throws on dynamic shapes
Kind: error
Cause: The composite kernel `at::native::cov` calls `numel` on a tensor with symbolic sizes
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


def model(x0, x1):
    v0 = torch.cov(x0, correction=2, fweights=x1, aweights=None)
    return v0


inputs = [
    (
        torch.randint(-9223372036854775808, 9223372036854775807, [17, 3], dtype=torch.int64, generator=seed(33)),
        torch.tensor([7, 4, 4], dtype=torch.int32),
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
