"""
Bug: `addmv` of a tensor of rank 0 and a matrix without columns has another shape than in eager
Kind: wrong result
Cause: Eager is the wrong one: it does not broadcast the tensor to the documented size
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
    v0 = x0.addmv(x1, x2, beta=1, alpha=1)
    return v0


inputs = [
    (
        torch.randint(-9, 10, [], generator=seed(64)).to(torch.float32),
        torch.randn([5, 0], generator=seed(82)),
        (torch.randint(-30, 31, [0], generator=seed(89)) / 10),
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
