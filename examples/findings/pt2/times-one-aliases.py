"""
Bug: `x * 1.0` returns `x` itself, so that a later update changes both
Kind: wrong result
Cause: The joint graph's `remove_no_ops` replaces the product by its operand, even where it is an output
Source: fresh program
Report: https://github.com/pytorch/pytorch/issues/197893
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
    v0 = x0 * 1.0
    return v0


inputs = [
    (
        (torch.randperm(720, generator=seed(77)) + -9).reshape([5, 9, 16]).to(torch.float32),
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
    return "shared" if output.untyped_storage().data_ptr() == arguments[0].untyped_storage().data_ptr() else "separate"

torch.set_num_threads(1)
compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
expected, actual = observe(copy.deepcopy(model)), observe(compiled)
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
