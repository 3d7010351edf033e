"""
Bug: `quantize_per_tensor` with a tensor as its zero point wraps around, where eager saturates
Kind: wrong result
Cause: On the CPU its lowering leaves the clamp to `round_to_int`, whose scalar code is a plain conversion
Source: variant
Report: none found
"""
# Seen with torch 2.16.0+cu132, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch
import torch.nn.functional as F
import torch.ao.quantization.fx._decomposed

def model(x0, x1):  # u8[], f32[1, 1]
    v2 = torch.tensor(0.269287109375, dtype=torch.float32)
    v3 = torch.ops.quantized_decomposed.quantize_per_tensor(x1, v2, x0.long(), 0, 255, torch.uint8)
    return (v3,)

inputs = {
    'x0': np.array(1, np.uint8),
    'x1': np.array([[82.0]], np.float32),
}

function = torch.compile(model, fullgraph=True, dynamic=False)
torch.set_num_threads(1)
tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
outputs = [y.detach().cpu() for y in function(*tensors)]
outputs = [y.numpy() for y in outputs]

actual = outputs[0]
expected = np.array([[255]], np.uint8)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.array_equal(actual, expected) else 1)
