"""
Bug: `_foreach_mul_([x], [x.flip(0)])` reads elements that it has already written
Kind: wrong result
Cause: `register_foreach_inplace` passes `unsafe_alias=True` to `mutate_to`, so the result is written straight into its operand
Source: fresh program
Report: https://github.com/pytorch/pytorch/issues/198033
Fixed: PyTorch 2.16.0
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


def model(x0, x1, x4):
    torch._foreach_mul_([x0, x1], [x0.flip(0), x4])


inputs = [
    (
        torch.tensor([torch.nan, torch.inf, -torch.inf, 0, 1, -1, 0.5, -2.5, 3, 30, -100, 1e-3])[torch.randint(12, [40], generator=seed(32))].to(torch.float16),
        (torch.randint(-30, 31, [33, 40], generator=seed(27)) / 10).to(torch.float16),
        (torch.randperm(1320, generator=seed(32)) + -9).reshape([33, 40]).to(torch.float16),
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
    return arguments[0][20]

torch.set_num_threads(1)
compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
expected, actual = observe(copy.deepcopy(model)), observe(compiled)
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if torch.allclose(actual, expected, 0, 1.95e-06, equal_nan=True) else 1)
