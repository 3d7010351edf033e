"""
Bug: A rank-0 tensor plus or times a number has rank 1
Kind: wrong result
Cause: PrepareBinaryForLLGA turns the number into a tensor of shape `[1]`
Source: variant
Report: none found
"""
# Seen with torch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch

F = torch.ops.aten

def model(x0):  # f32[]
    v2 = x0 + -1.0
    return (v2,)

inputs = {
    'x0': np.array(1.0, np.float32),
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

outputs = execute(model, inputs)

actual = outputs[0].dtype.name, outputs[0].shape
expected = 'float32', ()
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if actual == expected else 1)
