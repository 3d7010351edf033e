"""
Bug: A segmentation fault on a graph with no inputs
Kind: crash
Cause: LlgaGraphHelper's `inferDevice` reads the graph's first input without checking that there is one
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

def model():
    v0 = torch.arange(0, 1, 1, dtype=torch.float32)
    return (v0,)

inputs = {}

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
