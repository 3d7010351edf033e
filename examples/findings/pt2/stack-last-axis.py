"""
Bug: With the optional fusions, a stack of unbound slices along a new last axis throws
Kind: error
Cause: `update_args_from_unbind_getitem` finds a shape by a `cat` of the slices along the stack's axis, which they lack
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
    v0 = torch.stack((lambda ps: [*ps, ps[0].sin()])(torch.unbind(x0, dim=1)), -1)
    return v0


inputs = [
    (
        torch.randn([8, 1], generator=seed(0)),
    ),
]

Model = Callable[..., Any]
def optional_fusions(disabled):
    from torch._inductor.fx_passes import group_batch_fusion, split_cat
    unfit = ('batch_dropout', 'group_linear', 'decompose_mm_pass', 'shape_padding_multiplier', 'pad_aten_mm_pass')
    early = [*split_cat.PRE_GRAD_PATTERNS, *group_batch_fusion.PRE_GRAD_FUSIONS]
    late = [*split_cat.POST_GRAD_PATTERNS, *group_batch_fusion.POST_GRAD_FUSIONS]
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
    return output

observe(copy.deepcopy(model))  # In eager, it runs.
try:
    torch.set_num_threads(1)
    compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
    observe(compiled)
except Exception:
    traceback.print_exc()
    sys.exit(1)
