"""
Bug: An exported `func.grad` cannot be packaged, or fails an internal assertion
Kind: error
Cause: `torch.export` loses track of the tensors that `func.grad` wraps, and stores them as constants that hold no data
Source: fresh program
Report: none found
"""
# Seen with PyTorch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import copy
import torch
import tempfile
from collections.abc import Callable
from typing import Any
from torch.utils._pytree import tree_leaves

torch.manual_seed(0)
import torch.nn.functional as F


def seed(number):
    return torch.Generator().manual_seed(number)


def model(x0):
    v0 = torch.func.grad(lambda x0: F.normalize(x0, p=0.0, dim=0).sin().sum())(x0)
    return v0


inputs = [
    (
        torch.randn([1, 2, 4, 7], generator=seed(59)),
    ),
]

Model = Callable[..., Any]
def as_module(model):
    if isinstance(model, torch.nn.Module):
        return model
    return type('Model', (torch.nn.Module,), {'forward': lambda _, *args: model(*args)})()
def loaded(package, exported):
    return torch._inductor.aoti_load_package(package)
def packaged(model, options):
    packages: dict[str, Model] = {}

    def call(*args: Any) -> Any:
        kind = str([(x.dtype, x.shape, x.stride()) if torch.is_tensor(x) else x for x in tree_leaves(args)])
        if kind not in packages:
            try:
                exported = torch.export.export(as_module(model), args)
            except Exception as refusal:
                raise NotImplementedError(f'torch.export: {refusal}') from None
            path = os.path.join(tempfile.mkdtemp(), 'model.pt2')
            torch._inductor.aoti_compile_and_package(exported, package_path=path, inductor_configs=options)
            packages[kind] = loaded(path, exported)
        return packages[kind](*args)
    return call
def in_modes(model, options, **how):
    from torch._inductor import config
    function: Model = torch.compile(model, options=options, **how)
    function = packaged(model, options)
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
