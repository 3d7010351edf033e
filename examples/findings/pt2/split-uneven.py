"""
Bug: With the optional fusions, a `split` whose last part is shorter throws
Kind: error
Cause: `normalize_split_default_aten` gives every part the full size
Source: fresh program
Report: https://github.com/pytorch/pytorch/issues/197080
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


def model(x0):
    v0 = torch.cat([torch.sub(p, p.abs() + 1) for p in [q for p in torch.split(x0, 2, -2) for q in torch.split(p, 1, 1)]], dim=-2)
    return v0


inputs = [
    (
        torch.randn([5, 6], generator=seed(24)),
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
    return output

observe(copy.deepcopy(model))  # In eager, it runs.
try:
    torch.set_num_threads(1)
    compiled = in_modes(model, {'fallback_random': True}, dynamic=True)
    observe(compiled)
except Exception:
    traceback.print_exc()
    sys.exit(1)
