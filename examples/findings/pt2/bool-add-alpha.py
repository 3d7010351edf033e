"""
Bug: `add` of booleans with an `alpha` writes past the end of its output
Kind: crash
Cause: The vector code computes in int64, and stores that into the boolean output without a conversion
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


def model(x0, x1):
    v0 = torch.add(x0, x1, alpha=7)
    return v0


inputs = [
    (
        (torch.rand([1, 12, 12], generator=seed(38)) < 0.9),
        (torch.rand([], generator=seed(58)) < 0.2),
    ),
]

Model = Callable[..., Any]
def in_modes(model, options, **how):
    from torch._inductor import config
    function: Model = torch.compile(model, options=options, **how)
    return function

@torch.no_grad()
def observe(function):
    for number, arguments in enumerate(copy.deepcopy(inputs), 1):
        torch.manual_seed(number)
        output = function(*arguments)
    return output

observe(copy.deepcopy(model))  # In eager, it runs.
import subprocess
if "child" not in sys.argv:  # It may die, or never end.
    try:
        status = subprocess.run([sys.executable, __file__, "child"], timeout=400).returncode
    except subprocess.TimeoutExpired:
        status = "none after 400 s"
    print("exit status:", status)
    sys.exit(status if status in (0, 2) else 1)
torch.set_num_threads(1)
compiled = in_modes(model, {'fallback_random': True}, dynamic=None)
observe(compiled)
