"""
Bug: `layer_norm` fails an internal assertion if its shape is not a constant
Kind: error
Cause: `LlgaGraphHelper::createOperator` reads `normalized_shape` from an empty optional
Source: fresh graph
Report: none found
"""
# Seen with torch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch

data = {"c1": np.array([[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0], [9.0, 10.0, 11.0, 12.0], [13.0, 14.0,
            15.0, 16.0], [17.0, 18.0, 19.0, 20.0]], np.float32), "c2": np.array([[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0], [9.0, 10.0, 11.0, 12.0], [13.0, 14.0,
            15.0, 16.0], [17.0, 18.0, 19.0, 20.0]], np.float32)}
F = torch.ops.aten

c1 = torch.tensor(data["c1"])
c2 = torch.tensor(data["c2"])

def model(x0, c1, c2):  # f32[5, 4]
    v3 = F.layer_norm(x0, c1.shape, c1, c2, eps=9.999999747378752e-06)
    return (v3,)

model.__defaults__ = (c1, c2,)

inputs = {
    'x0': np.array([[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0], [9.0, 10.0, 11.0, 12.0], [13.0, 14.0,
            15.0, 16.0], [17.0, 18.0, 19.0, 20.0]], np.float32),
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
