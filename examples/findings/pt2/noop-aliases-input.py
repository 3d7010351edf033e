"""
Bug: A copy of a view of a copy of an input shares its storage with that input, or sees a later update of it
Kind: wrong result
Cause: Having removed the first copy, `remove_noop_ops` judges the second by stale storage, and removes it too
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
    v0 = x0.clone()
    v5 = torch.stack([v0], -1)
    return v5


inputs = [
    (
        torch.randint(-9, 10, [3], generator=seed(84)).to(torch.float32),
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
