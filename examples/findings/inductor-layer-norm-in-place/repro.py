#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Error in layer_norm, add, abs on float32
# Seen with pt2 2.14.1
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import torch
import torch.nn.functional as F

here = Path(__file__).parent
data = np.load(here / "repro.npz")

c1 = torch.tensor([1.0, -1.0, 1.0], dtype=torch.float32)
c2 = torch.tensor([-1.0, 0.0, 2.0], dtype=torch.float32)

def model(x0, x1):  # f32[80, 4, 3], f32[80, 4, 3]
    v3 = F.layer_norm(x0, c1.shape, c1, c2, eps=0.10000000149011612)
    v5 = v3 + x1
    v6 = torch.abs(v3)
    x0.copy_(v5)
    return x0, v6

# An equivalent graph, which comes out right.
d8 = torch.tensor([1.0, -1.0, 1.0], dtype=torch.float32)
d9 = torch.tensor([-1.0, 0.0, 2.0], dtype=torch.float32)

def passing(x0, x1):  # f32[80, 4, 3], f32[80, 4, 3]
    t0 = torch.split(x0, [2, 2], dim=1)
    v2 = t0[0]
    v3 = F.pad(v2, (0, 0))
    v4 = torch.full((80, 2, 3), 0.0, dtype=torch.float32)
    v5 = torch.cat([v3, v4], dim=1)
    v6 = t0[1]
    v7 = torch.slice_scatter(v5, v6, 1, 2, 4, 1)
    t1 = torch.split(d9, [1, 2], dim=0)
    v10 = t1[0]
    v11 = t1[1]
    v12 = torch.cat([v10, v11], dim=0)
    v13 = F.layer_norm(v7, d8.shape, d8, v12, eps=0.10000000149011612)
    v14 = v13 + x1
    v15 = torch.abs(v13)
    x0.copy_(v14)
    return x0, v15

def inputs():
    return {
        'x0': data["input0"],
        'x1': data["input1"],
    }

def call(model, inputs, optimise):
    torch.set_num_threads(1)
    tensors = [torch.from_numpy(x) for x in inputs.values()]
    outputs = (torch.compile(model, fullgraph=True, dynamic=True) if optimise else model)(*tensors)
    return [y.numpy() for y in outputs]

def resized(x):
    y = np.empty_like(x, shape=[{80: 41, 4: 5}.get(n, n) for n in x.shape])
    y[...] = x[np.ix_(*(np.arange(new) % old for new, old in zip(y.shape, x.shape)))]
    return y

def run(model, inputs, optimise):
    call(model, {name: resized(x) for name, x in inputs.items()}, optimise)  # Compiles it for any size.
    return call(model, inputs, optimise)

print("unoptimised:", run(model, inputs(), optimise=False))
print("equivalent graph:", run(passing, inputs(), optimise=True))
print("expected: no exception")
try:
    run(model, inputs(), optimise=True)
except Exception as error:
    print("actual:", type(error).__name__, error)
    sys.exit(1)
print("actual: no exception")
