"""
Bug: A fused add overwrites a convolution's result that is still needed
Kind: wrong result
Cause: `LlgaKernel::prepareRunArgs` reuses an input as the output without checking for later uses
Source: variant
Report: none found
"""
# Seen with torch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch

data = {"c8": np.array([[[[1.0], [2.0], [3.0], [4.0], [5.0], [6.0], [7.0], [8.0], [9.0], [10.0], [11.0],
            [12.0], [13.0], [14.0], [15.0], [16.0], [17.0], [18.0], [19.0], [20.0], [21.0],
            [22.0], [23.0]], [[24.0], [25.0], [26.0], [27.0], [28.0], [29.0], [30.0], [31.0],
            [32.0], [33.0], [34.0], [35.0], [36.0], [37.0], [38.0], [39.0], [40.0], [41.0],
            [42.0], [43.0], [44.0], [45.0], [46.0]]]], np.float32)}
F = torch.ops.aten

c8 = torch.tensor(data["c8"])

def model(x0, x1, x2, x3, x4, c8):  # f32[2, 2, 3, 1], f32[1, 2, 49, 1], f32[2], f32[2, 1, 1], f32[2, 1, 1]
    v3 = F.conv2d(x1, x0, x2, stride=(2, 1), padding=(0, 0), dilation=(2, 1), groups=1)
    v5 = x3 + v3
    v7 = v5 + x4
    v9 = torch.cat([v3, c8, v7], dim=0)
    return (v9,)

model.__defaults__ = (c8,)

inputs = {
    'x0': np.array([[[[1.0], [2.0], [3.0]], [[4.0], [5.0], [6.0]]], [[[7.0], [8.0], [9.0]], [[10.0],
            [11.0], [12.0]]]], np.float32),
    'x1': np.array([[[[1.0], [2.0], [3.0], [4.0], [5.0], [6.0], [7.0], [8.0], [9.0], [10.0], [11.0],
            [12.0], [13.0], [14.0], [15.0], [16.0], [17.0], [18.0], [19.0], [20.0], [21.0],
            [22.0], [23.0], [24.0], [25.0], [26.0], [27.0], [28.0], [29.0], [30.0], [31.0],
            [32.0], [33.0], [34.0], [35.0], [36.0], [37.0], [38.0], [39.0], [40.0], [41.0],
            [42.0], [43.0], [44.0], [45.0], [46.0], [47.0], [48.0], [49.0]], [[50.0], [51.0],
            [52.0], [53.0], [54.0], [55.0], [56.0], [57.0], [58.0], [59.0], [60.0], [61.0],
            [62.0], [63.0], [64.0], [65.0], [66.0], [67.0], [68.0], [69.0], [70.0], [71.0],
            [72.0], [73.0], [74.0], [75.0], [76.0], [77.0], [78.0], [79.0], [80.0], [81.0],
            [82.0], [83.0], [84.0], [85.0], [86.0], [87.0], [88.0], [89.0], [90.0], [91.0],
            [92.0], [93.0], [94.0], [95.0], [96.0], [97.0], [98.0]]]], np.float32),
    'x2': np.array([1.0, 2.0], np.float32),
    'x3': np.array([[[1.0]], [[2.0]]], np.float32),
    'x4': np.array([[[1.0]], [[2.0]]], np.float32),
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

actual = outputs[0].flat[[0, 1, 2, 3]]
expected = np.array([807.0, 849.0, 891.0, 933.0], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, [0.0, 0.0, 0.0, 0.0], equal_nan=True) else 1)
