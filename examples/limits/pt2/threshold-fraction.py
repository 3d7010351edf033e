"""
Bug: `threshold` of integers at -1.77 keeps -1, where eager replaces it
Kind: wrong result
Cause: Eager is the wrong one: it truncates the threshold to -1, though by the documentation every larger
    element is kept
Source: fresh program
Report: https://github.com/pytorch/pytorch/issues/118642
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
    v0 = F.threshold(x0, -1.765825867652893, 0.0)
    return v0


inputs = [
    (
        torch.randint(-9, 10, [4, 5, 5], generator=seed(68)).to(torch.int32),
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
    return torch.as_tensor(output)[0, 2, 4]

torch.set_num_threads(1)
compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
expected, actual = observe(copy.deepcopy(model)), observe(compiled)
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if torch.allclose(actual, expected, 0, 0, equal_nan=True) else 1)
