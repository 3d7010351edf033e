"""
Bug: Two fused operators throw if a branch or loop also reads the value between them
Kind: error
Cause: LlgaGraphHelper shows oneDNN no uses inside nested blocks, so the group gains an output and is no
    longer one partition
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

def model(x0, x1, x2, x3):  # f32[1], f32[1], bool[], f32[1]
    v2 = x0 + x1
    if bool(x2):
        v4 = v2.clone()
    else:
        v4 = v2.clone()
    v6 = x3 + v2
    return v4, v6

inputs = {
    'x0': np.array([1.0], np.float32),
    'x1': np.array([1.0], np.float32),
    'x2': np.array(True, bool),
    'x3': np.array([1.0], np.float32),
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
    os.environ.setdefault('ONEDNN_PRIMITIVE_CACHE_CAPACITY', '0')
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
