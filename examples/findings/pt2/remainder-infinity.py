"""
Bug: `3 % inf` is NaN in vectorised code, where eager and scalar code give 3
Kind: wrong result
Cause: `CppVecOverrides.remainder` computes `a - floordiv(a, b) * b`, in which 0 times infinity is NaN
Source: fresh program
Report: https://github.com/pytorch/pytorch/issues/198057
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


def model(x3, x100):
    v2 = x100 % x3
    return v2


inputs = [
    (
        torch.tensor([torch.nan, torch.inf, -torch.inf, 0, 1, -1, 0.5, -2.5, 3, 30, -100, 1e-3])[torch.randint(12, [12, 7, 5, 5], generator=seed(11))].to(torch.bfloat16),
        torch.randint(-9, 10, [12, 7, 5, 5], generator=seed(97)).to(torch.bfloat16),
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
    return torch.as_tensor(output)[0, 0, 1, 3]

torch.set_num_threads(1)
compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
expected, actual = observe(copy.deepcopy(model)), observe(compiled)
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if torch.allclose(actual, expected, 0, 0.349, equal_nan=True) else 1)
