"""
Bug: A segmentation fault if fused operators read one operand twice, as in `a * b * b` with a broadcast `b`
Kind: crash
Cause: `LlgaKernel::prepareRunArgs` indexes its inputs by an in-place port's position in `inputSpecs_`, which
    counts repeats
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

def model(x0, x1):  # f32[2, 1, 2, 1], f32[2, 1]
    c2 = torch.tensor([[1.0], [2.0]], dtype=torch.float32)
    v3 = torch.tensor(6, dtype=torch.int64)
    v4a0 = x0
    for _ in range(int(v3)):
        v4a3 = v4a0 * x1
        v4a4 = v4a3 + c2
        v4a0 = v4a4
    v4 = v4a0.clone()
    return (v4,)

inputs = {
    'x0': np.array([[[[1.0], [2.0]]], [[[3.0], [4.0]]]], np.float32),
    'x1': np.array([[1.0], [2.0]], np.float32),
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

if "child" not in sys.argv:  # It may die, or never end.
    try:
        status = subprocess.run([sys.executable, __file__, "child"], timeout=150).returncode
    except subprocess.TimeoutExpired:
        status = "none after 150 s"
    print("exit status:", status)
    sys.exit(status if status in (0, 2) else 1)
outputs = execute(model, inputs)
