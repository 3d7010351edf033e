"""
Bug: The C++ for the gradient of `frexp` in float64 does not compile
Kind: error
Cause: `CppVecOverrides.frexp` gives the int32 exponent as many vectors as the float64 mantissa, where its
    users expect one
Source: fresh program
Report: none found
"""
# Seen with PyTorch 2.16.0+cu132, Python 3.13.16 and NumPy 2.4.6.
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


def model(x1):
    v1 = torch.func.grad(lambda x1: torch.frexp(x1)[0].sin().sum())(x1)
    return v1


inputs = [
    (
        torch.tensor([torch.nan, torch.inf, -torch.inf, 0, 1, -1, 0.5, -2.5, 3, 30, -100, 1e-3])[torch.randint(12, [3, 33, 2], generator=seed(8))].to(torch.float64),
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
    compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
    observe(compiled)
except Exception:
    traceback.print_exc()
    sys.exit(1)
