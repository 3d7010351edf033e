"""
Bug: `std` of float32 values near 1e30 is infinite, where eager sums in float64 and is right
Kind: wrong result
Cause: PyTorch's note on numerical accuracy allows it: an intermediate result may overflow though the result
    would not
Source: fresh program
Report: https://github.com/pytorch/pytorch/issues/197089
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


def model(x0):
    v0 = torch.std(x0, dim=None, correction=None)
    return v0


inputs = [
    (
        (torch.randn([12, 12, 12], dtype=torch.float64, generator=seed(26)) * 7e+30).to(torch.float32),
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
    return torch.as_tensor(output)

torch.set_num_threads(1)
compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
expected, actual = observe(copy.deepcopy(model)), observe(compiled)
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if torch.allclose(actual, expected, 0, 3.72e+26, equal_nan=True) else 1)
