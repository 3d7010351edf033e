"""
Bug: A copy sees a later update of the tensor that it was made from
Kind: wrong result
Cause: `remove_noop_ops` replaces the copy by its source, though that is written afterwards; switching
    reinplacing off does not cure it
Source: fresh program
Report: probably https://github.com/pytorch/pytorch/issues/198131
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


def model(x0):
    v0 = x0.transpose(0, -1)
    v0[:, :] = v0[:, :]
    v2 = torch.stack([v0], -2)
    x0[:, 10:-8:2] = x0[:, 18::2].clone()
    return v2


inputs = [
    (
        torch.randint(1, 10, [5, 33], generator=seed(86)).to(torch.int8),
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
    return torch.as_tensor(output)[10, 0, 0]

torch.set_num_threads(1)
compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
expected, actual = observe(copy.deepcopy(model)), observe(compiled)
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if torch.allclose(actual, expected, 0, 0, equal_nan=True) else 1)
