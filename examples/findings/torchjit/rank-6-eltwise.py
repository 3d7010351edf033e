"""
Bug: `exp(x) + 1` on a tensor of rank 6 gives wrong values and corrupts the heap
Kind: crash
Cause: oneDNN's reference eltwise kernel, which the fuser picks, computes offsets for at most five axes
Source: fresh graph
Report: none found
"""
# Seen with torch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch
import subprocess

F = torch.ops.aten

def model(x0):  # f32[1, 1, 1, 3, 1, 1]
    v2 = torch.exp(x0)
    v3 = v2 + 1.0
    return (v3,)

inputs = {
    'x0': np.array([[[[[[1.0]], [[2.0]], [[3.0]]]]]], np.float32),
}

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

if "child" not in sys.argv:  # It may die, or never end.
    try:
        status = subprocess.run([sys.executable, __file__, "child"], timeout=150).returncode
    except subprocess.TimeoutExpired:
        status = "none after 150 s"
    print("exit status:", status)
    sys.exit(status if status in (0, 2) else 1)
outputs = execute(model, inputs)

actual = outputs[0].ravel()
expected = np.array([3.7182817, 8.389056, 21.085537], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 1e-05, 0) else 1)
