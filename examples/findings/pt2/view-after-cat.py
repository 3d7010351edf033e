"""
Bug: With the optional fusions, a `cat` of reshaped chunks has its elements in the wrong order
Kind: wrong result
Cause: `move_view_after_cat` reshapes the unsplit tensor, without checking that the views keep the elements'
    order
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


def model(x0):
    v0 = torch.cat([torch.reshape(p, (5, -1)) for p in x0.chunk(5, -2)], dim=-2)
    return v0


inputs = [
    (
        torch.randint(-9, 10, [5, 6, 5], generator=seed(32)).to(torch.float32),
    ),
]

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

@torch.no_grad()
def observe(function):
    for number, arguments in enumerate(copy.deepcopy(inputs), 1):
        torch.manual_seed(number)
        output = function(*arguments)
    return torch.as_tensor(output)[0, 5]

torch.set_num_threads(1)
compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
expected, actual = observe(copy.deepcopy(model)), observe(compiled)
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if torch.allclose(actual, expected, 0, 7.15e-07, equal_nan=True) else 1)
