"""
Bug: A fused product with an inner size of 0 returns uninitialised memory in place of the bias
Kind: wrong result
Cause: oneDNN Graph skips a MatMul with an empty operand, though its result is not empty
Source: fresh graph
Report: none found
"""
# Seen with torch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch

data = {"c1": np.zeros((17, 0), np.float32), "c2": np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 16.0,
            17.0], np.float32)}
F = torch.ops.aten

c1 = torch.tensor(data["c1"])
c2 = torch.tensor(data["c2"])

def model(x0, c1, c2):  # f32[0, 1]
    v3 = torch.addmm(c2, x0.t(), c1.t(), beta=1.0, alpha=1.0)
    return (v3,)

model.__defaults__ = (c1, c2,)

inputs = {
    'x0': np.zeros((0, 1), np.float32),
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

torch.use_deterministic_algorithms(True)  # Fills new tensors with NaN.
outputs = execute(model, inputs)

actual = outputs[0]
expected = np.array([[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0,
            16.0, 17.0]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.0, equal_nan=True) else 1)
