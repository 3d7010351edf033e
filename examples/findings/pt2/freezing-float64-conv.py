"""
Bug: With freezing, a float64 convolution throws
Kind: error
Cause: `_is_packable_convolution` checks the 16-bit dtypes only, and so hands float64 weights to oneDNN
Source: fresh graph
Report: none found
"""
# Seen with torch 2.16.0+cu132, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch
import torch.nn.functional as F
from collections.abc import Callable
from typing import Any

c1 = torch.tensor([[[[1.0]]]], dtype=torch.float64)

def model(x0, x1):  # f64[1, 1, 1, 1], f64[1]
    v3 = F.conv2d(x0, c1, x1, stride=(1, 1), padding=(1, 0), dilation=(1, 1), groups=1)
    return (v3,)

inputs = {
    'x0': np.array([[[[1.0]]]], np.float64),
    'x1': np.array([1.0], np.float64),
}

# Without optimisation, it runs.
function = model
torch.set_num_threads(1)
tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
outputs = [y.detach().cpu() for y in function(*tensors)]
outputs = [y.numpy() for y in outputs]

Model = Callable[..., Any]
def in_modes(model, options, **how):
    from torch._inductor import config
    function: Model = torch.compile(model, options=options, **how)
    function = config.patch(freezing=True)(function)
    return function
def call(model, inputs):
    torch.set_num_threads(1)
    tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
    outputs = [y.detach().cpu() for y in model(*tensors)]
    return [y.numpy() for y in outputs]
def with_parameters(model):
    for name, x in model.__globals__.items():
        if isinstance(x, torch.Tensor):
            model.__globals__[name] = torch.nn.Parameter(x, requires_grad=False)
    return model
def build(model):
    model = with_parameters(model)
    dynamic = False
    function = in_modes(model, {}, fullgraph=True, dynamic=dynamic)
    return torch.no_grad()(function)
def warm_ups(model, inputs):
    others = []
    return others

try:
    function = build(model)
    for others in warm_ups(model, inputs):
        call(function, others)
    torch.set_num_threads(1)
    tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
    outputs = [y.detach().cpu() for y in function(*tensors)]
    outputs = [y.numpy() for y in outputs]
except Exception:
    traceback.print_exc()
    sys.exit(1)
