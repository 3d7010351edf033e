"""
Bug: A strided convolution whose kernel is as wide as its input is wrong after the first row (seen with
    AVX-512)
Kind: wrong result
Cause: oneDNN's kernel `brg_conv_fwd`, which the fuser picks; a channels-last `mkldnn_convolution` is wrong
    too
Source: fresh graph
Report: none found
"""
# Seen with torch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch

data = {"c1": np.array([[[[1.0, 2.0, 3.0, 4.0, 5.0]]], [[[6.0, 7.0, 8.0, 9.0, 10.0]]], [[[11.0, 12.0, 13.0,
            14.0, 15.0]]], [[[16.0, 17.0, 18.0, 19.0, 20.0]]], [[[21.0, 22.0, 23.0, 24.0,
            25.0]]]], np.float32)}
F = torch.ops.aten

c1 = torch.tensor(data["c1"])

def model(x0, c1):  # f32[5, 1, 2, 5]
    v2 = F.conv2d(x0, c1, stride=(1, 2), padding=(0, 0), dilation=(1, 1), groups=1)
    return (v2,)

model.__defaults__ = (c1,)

inputs = {
    'x0': np.array([[[[1.0, 2.0, 3.0, 4.0, 5.0], [6.0, 7.0, 8.0, 9.0, 10.0]]], [[[11.0, 12.0, 13.0, 14.0,
            15.0], [16.0, 17.0, 18.0, 19.0, 20.0]]], [[[21.0, 22.0, 23.0, 24.0, 25.0], [26.0,
            27.0, 28.0, 29.0, 30.0]]], [[[31.0, 32.0, 33.0, 34.0, 35.0], [36.0, 37.0, 38.0,
            39.0, 40.0]]], [[[41.0, 42.0, 43.0, 44.0, 45.0], [46.0, 47.0, 48.0, 49.0, 50.0]]]],
            np.float32),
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

actual = outputs[0].flat[[1, 3, 5, 7]]
expected = np.array([130.0, 330.0, 530.0, 730.0], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, [0.0, 0.0, 0.0, 0.0], equal_nan=True) else 1)
