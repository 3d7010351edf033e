"""
Bug: A fused `a * b + c` of shape `[N, C, 1, 1]` adds the first element of a per-channel `c` to every channel
Kind: wrong result
Cause: oneDNN's `jit_uni_binary` takes these strides for channels-last, while `get_per_oc_bcast` takes them
    for channels-first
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

def model(x0, x1):  # f32[2, 2, 1, 1], f32[2, 1, 1]
    v2 = torch.tensor(3, dtype=torch.int64)
    v3a0 = x0
    for _ in range(int(v2)):
        v3a3 = v3a0 * x0
        v3a4 = v3a3 + x1
        v3a0 = v3a4
    v3 = v3a0.clone()
    return (v3,)

inputs = {
    'x0': np.array([[[[1.0]], [[2.0]]], [[[3.0]], [[4.0]]]], np.float32),
    'x1': np.array([[[1.0]], [[2.0]]], np.float32),
}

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

outputs = execute(model, inputs)

actual = outputs[0]
expected = np.array([[[[4.0]], [[30.0]]], [[[94.0]], [[298.0]]]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.0, equal_nan=True) else 1)
