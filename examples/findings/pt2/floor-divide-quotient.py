"""
Bug: `24.0 // 0.1` is 240, where eager gives 239
Kind: wrong result
Cause: The lowering `_floor_div_floating` floors the rounded quotient, where eager works from the remainder
Source: fresh program
Report: https://github.com/pytorch/pytorch/issues/197895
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


def model(x102):
    v4 = x102 // (0.1)
    return v4


inputs = [
    (
        torch.tensor([24.0, -7.0, 2.0, 14.0, 31.0, 53.0, 35.0, 49.0, 6.0, 30.0, 9.0, 23.0, 1.0, 43.0, 10.0, 46.0, 20.0, 0.0, 50.0, 19.0, 42.0, 40.0, 22.0, 39.0, 44.0, 38.0, 54.0, 32.0, 45.0, 17.0, 11.0, 47.0, 7.0, 36.0, 21.0, 12.0, 29.0, 26.0, 25.0, -4.0, 51.0, 13.0, 28.0, 34.0, -1.0, 18.0, 33.0, 4.0, -5.0, 41.0, 8.0, 5.0, 52.0, 16.0, -3.0, 3.0, 15.0, 48.0, 27.0, -6.0, 37.0, -8.0, -9.0, -2.0], dtype=torch.float32).reshape([4, 2, 8]),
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
    return torch.as_tensor(output)[0, 0, 0]

torch.set_num_threads(1)
compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
expected, actual = observe(copy.deepcopy(model)), observe(compiled)
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if torch.allclose(actual, expected, 0, 5.7e-05, equal_nan=True) else 1)
