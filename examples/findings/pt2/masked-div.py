"""
Bug: An integer division under a pad kills the process, though no divisor is 0
Kind: crash
Cause: `CppVecOverrides.truncdiv` guards the lanes of a loop's tail, but not those that a masked load fills with 0
Source: fresh graph
Report: none found
"""
# Seen with torch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch
import torch.nn.functional as F
import subprocess

def model(x0):  # u8[8, 2]
    v1 = torch.div(x0, x0, rounding_mode="trunc")
    v2 = F.pad(v1, (0, 2))
    return (v2,)

inputs = {
    'x0': np.array([[6, 1], [7, 5], [8, 3], [5, 6], [7, 1], [3, 8], [2, 8], [1, 7]], np.uint8),
}

if "child" not in sys.argv:  # It may die, or never end.
    try:
        status = subprocess.run([sys.executable, __file__, "child"], timeout=390).returncode
    except subprocess.TimeoutExpired:
        status = "none after 390 s"
    print("exit status:", status)
    sys.exit(status if status in (0, 2) else 1)
function = torch.compile(model, fullgraph=True, dynamic=False)
torch.set_num_threads(1)
tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
outputs = [y.detach().cpu() for y in function(*tensors)]
outputs = [y.numpy() for y in outputs]
