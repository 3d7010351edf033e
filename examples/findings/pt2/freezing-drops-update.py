"""
Bug: With freezing, an update of a convolution's input is lost
Kind: wrong result
Cause: `GraphLowering.run_node` swaps a oneDNN convolution's input for a channels-last copy, which then takes the update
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
        self.m0 = torch.nn.Conv2d(8, 8, 1, stride=2, padding=0, bias=True)
        for x in filter(torch.is_floating_point, self.state_dict().values()):
            x += torch.rand(x.shape, generator=seed(0)) / 4

    def forward(self, x2):
        v2 = self.m0(x2)
        x2.sub_(1.0)
        return v2


model = Model().eval()
inputs = [
    (
        torch.randn([2, 8, 4, 8], generator=seed(25)),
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
    return arguments[0][0, 0, 0, 0]

torch.set_num_threads(1)
compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
expected, actual = observe(copy.deepcopy(model)), observe(compiled)
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if torch.allclose(actual, expected, 0, 5.42e-06, equal_nan=True) else 1)
