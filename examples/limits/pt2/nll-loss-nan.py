"""
Bug: If the gradient that reaches `nll_loss` is NaN, so is that of every class, where eager gives 0 for all
    but the target
Kind: wrong result
Cause: It hangs on a gradient that is NaN already, which the decomposition multiplies by zeros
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


def model(x0, x1):
    v0 = torch.func.grad(lambda x0: F.nll_loss(x0, x1, reduction='mean').sin().sum())(x0)
    return v0


inputs = [
    (
        torch.tensor([torch.nan, torch.inf, -torch.inf, 0, 1, -1, 0.5, -2.5, 3, 30, -100, 1e-3])[torch.randint(12, [2, 7, 2, 2], generator=seed(34))].to(torch.float16),
        torch.tensor([2, 0, 1, 0, 0, 0, 2, 2], dtype=torch.int64).reshape([2, 2, 2]),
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
    return torch.as_tensor(output)[0, 0, 0, 0]

torch.set_num_threads(1)
compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
expected, actual = observe(copy.deepcopy(model)), observe(compiled)
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if torch.allclose(actual, expected, 0, 0, equal_nan=True) else 1)
