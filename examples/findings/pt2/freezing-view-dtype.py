"""
Bug: With freezing, a view of a convolution's result as a narrower dtype throws
Kind: error
Cause: `convert_conv_weights_to_channels_last` restores the strides for `as_strided` and for outputs, but not
    for `view.dtype`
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
        self.m0 = torch.nn.ConvTranspose2d(5, 5, 3, stride=1, padding=1, bias=True)
        for x in filter(torch.is_floating_point, self.state_dict().values()):
            x += torch.rand(x.shape, generator=seed(0)) / 4

    def forward(self, x0):
        v0 = self.m0(x0)
        v1 = v0.view(torch.int16)
        return v1


model = Model().eval()
inputs = [
    (
        torch.randn([2, 5, 4, 1], generator=seed(5)),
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
    return output

observe(copy.deepcopy(model))  # In eager, it runs.
try:
    torch.set_num_threads(1)
    compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
    observe(compiled)
except Exception:
    traceback.print_exc()
    sys.exit(1)
