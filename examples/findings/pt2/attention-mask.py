"""
Bug: An attention that masks where `mask == 0` also masks every other value but 1
Kind: wrong result
Cause: `_sfdp_replacement_15` keeps the keys where `mask == 1`, though its pattern keeps those where `mask != 0`
Source: seed graph
Report: none found
"""
# Seen with torch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch
import torch.nn.functional as F

def model(x0, x1, x2, x3):  # f32[2, 2], f32[2, 2, 2, 2], f32[2, 2, 2, 2], f32[2, 2, 2, 2]
    v2 = x0 == 0
    v3 = v2.reshape((2, 1, 1, 2))
    v4 = v3.expand((2, 2, 2, 2))
    v7 = x1.transpose(1, 2)
    v9 = x2.transpose(1, 2)
    v10 = v9.transpose(2, 3)
    v11 = v7 @ v10
    v13 = v11 / 2.0
    v14 = torch.where(v4, float("-inf"), v13)
    v15 = torch.softmax(v14, dim=3)
    v17 = x3.transpose(1, 2)
    v18 = v15 @ v17
    return (v18,)

inputs = {
    'x0': np.array([[-1.5, -2.25], [-4.0, -0.5]], np.float32),
    'x1': np.array([[[[-0.074822724, -0.27966833], [0.2721932, -0.45455638]], [[-0.15578832, 0.28687674],
            [0.29859188, 0.14059743]]], [[[0.12876904, 0.077473335], [-0.12107995, 0.3944906]],
            [[0.1411731, -0.0034089533], [-0.45194787, -0.15014376]]]], np.float32),
    'x2': np.array([[[[3.553446, -3.3893814], [2.6988456, -3.7805152]], [[3.8539505, 0.7655408],
            [3.0193477, -1.373981]]], [[[-3.6347575, -1.0523158], [-3.8614233, 1.884909]],
            [[1.712858, 2.6059036], [-2.1951945, -1.8873359]]]], np.float32),
    'x3': np.array([[[[1.0, 0.0], [-1.0, -1.0]], [[-1.0, 1.0], [1.0, 1.0]]], [[[1.0, -1.0], [1.0, -1.0]],
            [[2.0, 2.0], [2.0, 2.0]]]], np.float32),
}

function = torch.compile(model, fullgraph=True, dynamic=False)
torch.set_num_threads(1)
tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
outputs = [y.detach().cpu() for y in function(*tensors)]
outputs = [y.numpy() for y in outputs]

actual = outputs[0]
expected = np.array([[[[0.28775898, 0.35612053], [-0.2787109, 0.6393555]], [[-0.24648479, -0.24648479],
            [0.10808904, 0.10808904]]], [[[1.6191663, 0.85749876], [1.5917572, 0.77527165]],
            [[1.3004973, -0.098508194], [1.4766833, 0.43004972]]]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 4.2e-06, equal_nan=True) else 1)
