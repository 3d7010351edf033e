#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in round, add on bfloat16
# Seen with torchjit 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch

F = torch.ops.aten

def model(x0):  # bf16[1]
    v1 = torch.round(x0)
    v3 = v1 + -1.0
    return (v3,)

# An equivalent graph, which comes out right.
F = torch.ops.aten

def passing(x0):  # bf16[1]
    v1 = torch.round(x0)
    v2 = torch.cat([v1], dim=0)
    v4 = v2 + -1.0
    return (v4,)

def inputs():
    return {
        'x0': np.array([16256], np.uint16),  # The bits of bfloat16.
    }

def tensors(inputs):
    return [torch.from_numpy(x).view(torch.bfloat16 if x.dtype == np.uint16 else torch.from_numpy(x).dtype) for x in inputs.values()]

def run(model, inputs, optimise):
    torch.set_num_threads(1)
    if optimise:
        torch.jit.enable_onednn_fusion(True)
        model = torch.jit.script(model)
        for _ in range(2):  # The executor profiles a run before it fuses.
            model(*(x.clone() for x in tensors(inputs)))
    return [y.view(torch.uint16 if y.dtype == torch.bfloat16 else y.dtype).numpy() for y in model(*tensors(inputs))]

print("unoptimised:", run(model, inputs(), optimise=False))
print("equivalent graph:", run(passing, inputs(), optimise=True))
print("expected: no exception")
try:
    run(model, inputs(), optimise=True)
except Exception as error:
    print("actual:", type(error).__name__, error)
    sys.exit(1)
print("actual: no exception")
