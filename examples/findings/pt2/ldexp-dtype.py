"""
Bug: `ldexp` of uint8 and a float16 exponent gives float32, where eager gives float16
Kind: wrong result
Cause: `ldexp_lowering` takes the result's dtype from the first operand alone
Source: fresh program
Report: https://github.com/pytorch/pytorch/issues/197091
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


def model(x0, x1):
    v0 = torch.ldexp(x0, x1)
    return v0


inputs = [
    (
        torch.randint(1, 10, [4, 1, 3, 2], generator=seed(12)).to(torch.uint8),
        (torch.randperm(24, generator=seed(11)) + -9).reshape([4, 1, 3, 2]).to(torch.float16),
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
