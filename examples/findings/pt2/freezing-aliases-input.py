"""
Bug: With freezing, a `clone` beside a convolution shares its storage with the input
Kind: wrong result
Cause: `inductor_force_stride_order` hides from `remove_noop_ops` that the copy is an output
Source: fresh program
Report: none found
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


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.m0 = torch.nn.Conv2d(3, 2, 3, stride=1, padding=0, bias=True)
        for x in filter(torch.is_floating_point, self.state_dict().values()):
            x += torch.rand(x.shape, generator=seed(0)) / 4

    def forward(self, x2, x101):
        v2 = self.m0(x101)
        v7 = torch.clone(x2)
        return v2, v7


model = Model().eval()
inputs = [
    (
        torch.randint(-9, 10, [], generator=seed(14)).to(torch.float32),
        torch.randint(-9, 10, [2, 3, 5, 5], generator=seed(41)).to(torch.float32),
    ),
]

Model = Callable[..., Any]
def in_modes(model, options, **how):
    from torch._inductor import config
    function: Model = torch.compile(model, options=options, **how)
    function = config.patch(freezing=True)(function)
    return function

@torch.no_grad()
def observe(function):
    for number, arguments in enumerate(copy.deepcopy(inputs), 1):
        torch.manual_seed(number)
        output = function(*arguments)
    return "shared" if output[1].untyped_storage().data_ptr() == arguments[0].untyped_storage().data_ptr() else "separate"

torch.set_num_threads(1)
compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
expected, actual = observe(copy.deepcopy(model)), observe(compiled)
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if actual == expected else 1)
