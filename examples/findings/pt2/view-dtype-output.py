"""
Bug: On dynamic shapes, an output that is a reshaped view of an input as a wider dtype has the wrong shape
Kind: wrong result
Cause: `gen_alias_from_base` applies the output's sizes to the input before it changes the dtype, which scales
    the last axis again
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


def model(x0):
    v0 = x0.view(torch.int64)
    v2 = v0.reshape(-1, v0.shape[0])
    return v2


inputs = [
    (
        torch.randint(-9, 10, [4, 12], generator=seed(99)).to(torch.float32),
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
compiled = in_modes(model, {'fallback_random': True}, dynamic=True)
expected, actual = observe(copy.deepcopy(model)), observe(compiled)
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
