"""
Bug: After `ne(..., out=x)`, a valid view of `x` throws
Kind: error
Cause: Functionalisation replaces the `out` tensor by the result, which has the operands' strides and not its own
Source: fresh program
Report: probably https://github.com/pytorch/pytorch/issues/133512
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
    torch.ne(x0, x1, out=x2)
    v1 = x2.view(torch.int8)
    return v1


inputs = [
    (
        torch.randint(-9, 10, [1, 2, 9, 9], generator=seed(99)).to(torch.float32).contiguous(memory_format=torch.channels_last),
        (torch.randperm(162, generator=seed(36)) + -9).reshape([1, 2, 9, 9]).to(torch.float32),
        (torch.randperm(162, generator=seed(98)) + -9).reshape([1, 2, 9, 9]).to(torch.float32),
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
    return output

observe(copy.deepcopy(model))  # In eager, it runs.
try:
    torch.set_num_threads(1)
    compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
    observe(compiled)
except Exception:
    traceback.print_exc()
    sys.exit(1)
