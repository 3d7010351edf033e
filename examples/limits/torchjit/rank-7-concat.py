"""
Bug: The oneDNN fuser throws on `cat` of tensors of rank 7
Kind: error
Cause: Not supported: oneDNN finds no kernel for it, and the fuser has no fallback
Source: fresh graph
Report: none found
"""
# Seen with torch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch

F = torch.ops.aten

def model(x0, x1):  # f32[1, 1, 1, 1, 1, 1, 1], f32[1, 1, 1, 1, 1, 1, 1]
    c2 = torch.tensor([[[[[[[1.0]]]]]]], dtype=torch.float32)
    c3 = torch.tensor([[[[[[[1.0]]]]]]], dtype=torch.float32)
    v4 = torch.cat([x0, x1, c2, c3], dim=0)
    return (v4,)

inputs = {
    'x0': np.array([[[[[[[1.0]]]]]]], np.float32),
    'x1': np.array([[[[[[[1.0]]]]]]], np.float32),
}

def to_tensors(inputs):
    tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
    return tensors

# Without optimisation, it runs.
torch.set_num_threads(1)
outputs = model(*to_tensors(inputs))
outputs = [y.cpu().numpy() for y in outputs]

def to_tensors(inputs):
    tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
    return tensors
def execute(model, inputs):
    torch.set_num_threads(1)
    torch.jit.enable_onednn_fusion(True)
    model = torch.jit.script(model)
    for _ in range(2):
        model(*(x.clone() for x in to_tensors(inputs)))
    outputs = model(*to_tensors(inputs))
    return [y.cpu().numpy() for y in outputs]

try:
    outputs = execute(model, inputs)
except Exception:
    traceback.print_exc()
    sys.exit(1)
