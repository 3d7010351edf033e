"""
Bug: The gradient of `embedding_bag` throws on int64 indices with int32 offsets
Kind: error
Cause: Outside the documented use: the two are to have one type, though eager promotes them and
    `meta_embedding_bag` does not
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
    v0 = torch.func.grad(lambda x0: F.embedding_bag(x0, x1, mode='mean', offsets=x2, include_last_offset=True).sin().sum())(x0)
    return v0


inputs = [
    (
        (torch.randint(-30, 31, [5, 5], generator=seed(2)) / 10).to(torch.float64),
        torch.tensor([0, 1, 1, 0, 1, 4], dtype=torch.int64),
        torch.tensor([0, 3, 6], dtype=torch.int32),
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
