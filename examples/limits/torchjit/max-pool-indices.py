"""
Bug: `max_pool3d` on channels-last data leaves the depth out of the index, if a window holds only the lowest
    value
Kind: wrong result
Cause: Eager shares it: it is in ATen's MaxPoolKernel.cpp, and not in the compiler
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

def model(x0, x1, x2):  # u8[1, 2, 2, 6] stored in axis order [0, 2, 3, 1], u8[6, 2, 2, 3, 2], u8[2]
    v1 = x0.reshape((1, 2, 2, 3, 2))
    v4 = v1 > 1
    v6 = torch.where(v4, x2, x1)
    v7 = F.max_pool3d_with_indices(v6, (2, 2, 2), (1, 1, 1), (1, 1, 1), (1, 1, 1), True)[1]
    return (v7,)

inputs = {
    'x0': np.array([[[[5, 6, 6, 4, 4, 3], [1, 4, 0, 7, 3, 2]], [[5, 4, 1, 7, 0, 1], [4, 2, 0, 4, 0, 3]]]],
            np.uint8).transpose(0, 2, 3, 1).copy().transpose(0, 3, 1, 2),
    'x1': np.array([[[[[5, 6], [6, 4], [4, 3]], [[1, 4], [0, 7], [3, 2]]], [[[5, 4], [1, 7], [0, 1]], [[4,
            2], [0, 4], [0, 3]]]], [[[[6, 3], [2, 6], [6, 1]], [[7, 4], [0, 3], [3, 3]]], [[[8,
            1], [0, 6], [5, 7]], [[1, 3], [7, 2], [6, 0]]]], [[[[7, 2], [2, 3], [4, 5]], [[6,
            2], [1, 8], [4, 7]]], [[[0, 1], [4, 3], [3, 6]], [[6, 5], [3, 6], [0, 5]]]], [[[[0,
            1], [0, 1], [2, 6]], [[4, 4], [1, 0], [2, 2]]], [[[0, 3], [0, 0], [1, 6]], [[8, 2],
            [6, 1], [5, 0]]]], [[[[7, 3], [4, 8], [1, 8]], [[5, 7], [1, 4], [1, 8]]], [[[4, 4],
            [2, 8], [0, 3]], [[5, 5], [1, 2], [2, 7]]]], [[[[6, 7], [5, 6], [8, 1]], [[5, 0],
            [4, 7], [0, 6]]], [[[4, 3], [0, 1], [7, 1]], [[8, 5], [0, 8], [5, 6]]]]], np.uint8),
    'x2': np.array([1, 2], np.uint8),
}

def to_tensors(inputs):
    tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
    return tensors
def execute(model, inputs):
    torch.set_num_threads(1)
    torch.jit.enable_onednn_fusion(False)
    model = torch.jit.script(model)
    for _ in range(2):
        model(*(x.clone() for x in to_tensors(inputs)))
    outputs = model(*to_tensors(inputs))
    return [y.cpu().numpy() for y in outputs]

outputs = execute(model, inputs)

actual = outputs[0].flat[[69, 213]]
expected = np.array([10, 10], np.int64)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.array_equal(actual, expected) else 1)
