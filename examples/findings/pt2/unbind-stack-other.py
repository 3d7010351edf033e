"""
Bug: With the optional fusions, a stack of a tensor's slices and another tensor, along another axis, has its
    elements in the wrong order
Kind: wrong result
Cause: `unbind_stack_to_slices` joins the operands along the stack's axis, but reshapes them as if they were
    joined along the `unbind`'s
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


def model(x0):
    v0 = torch.stack((lambda ps: [ps[-1] * 2, *ps])(torch.unbind(x0, dim=-3)), 1)
    return v0


inputs = [
    (
        torch.randn([2, 5, 2], generator=seed(71)),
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
    return torch.as_tensor(output)[0, 1, 0]

torch.set_num_threads(1)
compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
expected, actual = observe(copy.deepcopy(model)), observe(compiled)
print("eager:   ", expected, "\ncompiled:", actual)
sys.exit(0 if torch.allclose(actual, expected, 0, 1.82e-07, equal_nan=True) else 1)
