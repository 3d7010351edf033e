"""
Bug: With the optional fusions, a `cat` of a split's part and a slice of the same tensor loses the slice
Kind: wrong result
Cause: `split_cat_to_slices` leaves an operand out, though the axes of the split and the `cat` agree
Source: variant
Report: none found
"""
# Seen with torch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch
import torch.nn.functional as F
from collections.abc import Callable
from typing import Any

def model(x0):  # i64[3, 1, 1, 6]
    t0 = torch.split(x0, [3, 3], dim=3)
    v1 = t0[0]
    v2 = x0[:, :, :, 3:]
    v3 = torch.cat([v1, v2], dim=3)
    return (v3,)

inputs = {
    'x0': np.array([[[[1, 2, 0, 0, 0, 0]]], [[[0, 0, 0, 2, 2, 0]]], [[[0, 1, 0, 1, 0, 0]]]], np.int64),
}

Model = Callable[..., Any]
def optional_fusions(disabled):
    from torch._inductor.fx_passes import group_batch_fusion, split_cat
    unfit = ('batch_dropout', 'group_linear', 'decompose_mm_pass', 'shape_padding_multiplier', 'pad_aten_mm_pass')
    early = [*group_batch_fusion.PRE_GRAD_FUSIONS, *split_cat.PRE_GRAD_PATTERNS]
    late = [*group_batch_fusion.POST_GRAD_FUSIONS, *split_cat.POST_GRAD_PATTERNS]
    return {'pre_grad_fusion_options': {name: {} for name in early if name not in unfit + disabled}, 'post_grad_fusion_options': {name: {} for name in late if name not in unfit + disabled}}
def in_modes(model, options, **how):
    from torch._inductor import config
    options |= optional_fusions(tuple(()))
    function: Model = torch.compile(model, options=options, **how)
    return function
def call(model, inputs):
    torch.set_num_threads(1)
    tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
    outputs = [y.detach().cpu() for y in model(*tensors)]
    return [y.numpy() for y in outputs]
def warm_ups(model, inputs):
    others = []
    return others

dynamic = False
function = in_modes(model, {}, fullgraph=True, dynamic=dynamic)
function = torch.no_grad()(function)
for others in warm_ups(model, inputs):
    call(function, others)
torch.set_num_threads(1)
tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
outputs = [y.detach().cpu() for y in function(*tensors)]
outputs = [y.numpy() for y in outputs]

actual = outputs[0].dtype.name, outputs[0].shape
expected = 'int64', (3, 1, 1, 6)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if actual == expected else 1)
