"""
Bug: `binary_cross_entropy`, `soft_margin_loss` and `huber_loss` of mixed float dtypes give the promoted one, where eager gives the input's
Kind: wrong result
Cause: The promotion wrappers of their decompositions take the result's dtype from all operands
Source: fresh program
Report: https://github.com/pytorch/pytorch/issues/197098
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


def model(x0, x1, x2):
    v0 = F.binary_cross_entropy(x0, x1, reduction='mean', weight=x2)
    return v0


inputs = [
    (
        torch.rand([6, 6], generator=seed(62)),
        torch.rand([6, 6], generator=seed(64)),
        (torch.randperm(36, generator=seed(64)) + -9).reshape([6, 6]).to(torch.float64),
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
    return torch.as_tensor(output).dtype, torch.as_tensor(output).shape

torch.set_num_threads(1)
compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
expected, actual = observe(copy.deepcopy(model)), observe(compiled)
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
