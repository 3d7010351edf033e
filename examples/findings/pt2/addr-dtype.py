"""
Bug: `addr` of a float32 of rank 0 and bfloat16 vectors gives bfloat16, where eager gives float32
Kind: wrong result
Cause: The reference `addr` promotes the dtypes before it expands its first operand, so one of rank 0 counts
    as a scalar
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


def model(x0, x1, x2):
    v0 = torch.addr(x0, x1, x2, beta=0.0, alpha=0.2)
    return v0


inputs = [
    (
        (torch.randperm(1, generator=seed(31)) + -9).reshape([]).to(torch.float32),
        torch.randn([3], generator=seed(4)).to(torch.bfloat16),
        torch.randint(-9, 10, [16], generator=seed(86)).to(torch.bfloat16),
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
