"""
Bug: `argmin` and `argmax` of a transposed value give the index in memory order
Kind: wrong result
Cause: `_make_reduction_inner` keeps the logical index for views and buffers, but not for a fused operand whose loops get reordered
Source: fresh program
Report: https://github.com/pytorch/pytorch/issues/197739, https://github.com/pytorch/pytorch/issues/193751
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


def model(x1, x2):
    v1 = torch.lerp(x1, x2, (0.5))
    v2 = v1.argmin()
    return v2


inputs = [
    (
        (torch.randint(-30, 31, [16, 16], generator=seed(90)) / 10).mT.contiguous().mT,
        torch.randn([16, 16], generator=seed(20)),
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
sys.exit(0 if torch.allclose(actual, expected, 0, 0, equal_nan=True) else 1)
