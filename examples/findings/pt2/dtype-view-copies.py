"""
Bug: Two views of a result no longer share their storage if one has another dtype
Kind: wrong result
Cause: `DtypeView.create` reinterprets only a value that is stored already, so any other is computed again
    into a buffer of its own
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


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.m0 = torch.nn.LayerNorm(8).to(torch.float64)
        for x in filter(torch.is_floating_point, self.state_dict().values()):
            x += torch.rand(x.shape, generator=seed(0)) / 4

    def forward(self, x0):
        v0 = x0 - 3
        v1 = self.m0(v0)
        v3 = v0.squeeze()
        v4 = v0.view(torch.int64)
        return v3, v4, v1


model = Model().eval()
inputs = [
    (
        torch.randn([8, 8], generator=seed(42)).to(torch.float64),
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
    return "shared" if output[1].untyped_storage().data_ptr() == output[0].untyped_storage().data_ptr() else "separate"

torch.set_num_threads(1)
compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
expected, actual = observe(copy.deepcopy(model)), observe(compiled)
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
