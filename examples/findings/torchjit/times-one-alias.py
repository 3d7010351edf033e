"""
Bug: `x * 1.0` is `x` itself, so a later update of `x` changes it
Kind: wrong result
Cause: PrepareBinaryForLLGA's `EliminateIdentityMulAdd` drops a product with 1 or a sum with 0 without
    checking for writers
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

def model(x0, x1):  # f32[1], f32[1]
    v2 = x0 * 1.0
    x0.copy_(x1)
    return v2, x0

inputs = {
    'x0': np.array([1.0], np.float32),
    'x1': np.array([6.0], np.float32),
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
expected = np.array([1.0], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.0, equal_nan=True) else 1)
