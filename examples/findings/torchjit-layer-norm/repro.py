#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in layer_norm on float32
# Seen with torchjit 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch

here = Path(__file__).parent
data = np.load(here / "repro.npz")

F = torch.ops.aten

c1 = torch.tensor(data["c1"])
c2 = torch.tensor(data["c2"])

def model(x0, c1, c2):  # f32[5, 4]
    v3 = F.layer_norm(x0, c1.shape, c1, c2, eps=9.999999747378752e-06)
    return (v3,)

model.__defaults__ = (c1, c2,)

# An equivalent graph, which comes out right.
F = torch.ops.aten

d1 = torch.tensor(data["d1"])
d2 = torch.tensor(data["d2"])

def passing(x0, d1, d2):  # f32[5, 4]
    v3 = x0.mean(dim=(0, 1), keepdim=True)
    v4 = x0 - v3
    v6 = v4 ** 2.0
    v7 = v6.mean(dim=(0, 1), keepdim=True)
    v9 = v7 + 9.999999747378752e-06
    v10 = torch.sqrt(v9)
    v11 = v4 / v10
    v12 = v11 * d1
    v13 = v12 + d2
    return (v13,)

passing.__defaults__ = (d1, d2,)

def inputs():
    return {
        'x0': np.array([[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0], [9.0, 10.0, 11.0, 12.0], [13.0, 14.0,
            15.0, 16.0], [17.0, 18.0, 19.0, 20.0]], np.float32),
    }

def tensors(inputs):
    return [torch.from_numpy(x) for x in inputs.values()]

def run(model, inputs, optimise):
    torch.set_num_threads(1)
    if optimise:
        torch.jit.enable_onednn_fusion(True)
        model = torch.jit.script(model)
        for _ in range(2):  # The executor profiles a run before it fuses.
            model(*(x.clone() for x in tensors(inputs)))
    return [y.numpy() for y in model(*tensors(inputs))]

print("unoptimised:", run(model, inputs(), optimise=False))
print("equivalent graph:", run(passing, inputs(), optimise=True))
print("expected: no exception")
try:
    run(model, inputs(), optimise=True)
except Exception as error:
    print("actual:", type(error).__name__, error)
    sys.exit(1)
print("actual: no exception")
