"""
Bug: A copy of an updated input shares its storage with that input
Kind: wrong result
Cause: `remove_noop_ops` drops the copy, and the update is then done in place, so the output is the input
Source: fresh program
Report: probably https://github.com/pytorch/pytorch/issues/195451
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
    x0[:, :-4:2] = 0.0
    v2 = x0.floor()
    return v2


inputs = [
    (
        torch.randint(-9, 10, [5, 5, 1, 4], generator=seed(79)).to(torch.int32),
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
