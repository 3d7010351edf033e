"""
Bug: A linear `interpolate` by 1.1 resamples an axis whose size stays the same, where eager copies it
Kind: wrong result
Cause: Eager is the wrong one: it ignores the scale if the sizes are equal, though by the documentation
    `scale_factor` is used directly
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
    v0 = F.interpolate(x0, size=None, scale_factor=1.1, mode='linear', align_corners=None, recompute_scale_factor=False)
    return v0


inputs = [
    (
        torch.randint(-9, 10, [2, 3, 4], generator=seed(50)).to(torch.float16),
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
    return torch.as_tensor(output)[0, 0, 1]

torch.set_num_threads(1)
compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
expected, actual = observe(copy.deepcopy(model)), observe(compiled)
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if torch.allclose(actual, expected, 0, 0.0176, equal_nan=True) else 1)
