"""
Bug: Fusion throws on a layer norm with two users, one of which updates its input
Kind: error
Cause: `try_outer_loop_fusion_with_local_buf` assumes that every user of a buffer reads it by that name
Source: fresh graph
Report: probably https://github.com/pytorch/pytorch/issues/196570
Fixed: PyTorch 2.16.0
"""
# Seen with torch 2.14.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import torch
import torch.nn.functional as F
import contextlib
import itertools

c1 = torch.tensor([1.0, -1.0], dtype=torch.float32)
c2 = torch.tensor([-1.0, 0.0], dtype=torch.float32)

def model(x0, x1):  # f32[2, 2], f32[2, 2]
    v3 = F.layer_norm(x0, c1.shape, c1, c2, eps=0.10000000149011612)
    v5 = v3 + x1
    v6 = -v3
    x0.copy_(v5)
    return x0, v6

inputs = {
    'x0': np.array([[0.5, 0.5], [3.125, 1.125]], np.float32),
    'x1': np.array([[2.1666667, -0.5416667], [0.625, -0.5]], np.float32),
}

# Without optimisation, it runs.
function = model
torch.set_num_threads(1)
tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
outputs = [y.detach().cpu() for y in function(*tensors)]
outputs = [y.numpy() for y in outputs]

def call(model, inputs):
    torch.set_num_threads(1)
    tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
    outputs = [y.detach().cpu() for y in model(*tensors)]
    return [y.numpy() for y in outputs]
def resized(x, sizes):
    shape: tuple[int, ...] = x.shape
    y = np.empty_like(x, shape=[sizes.get(size, size) for size in shape])
    y[...] = x[np.ix_(*(np.arange(new) % old for new, old in zip(y.shape, x.shape)))]
    return y
def at_other_sizes(model, inputs):
    own = {size for x in inputs.values() for size in x.shape}
    sizes: dict[int, int] = {}
    for size in sorted(own - {0, 1}, reverse=True):
        taken = own | set(sizes.values())
        least = size + 17 if size < 8 and (not sizes) else size + 1 if size < 24 else size // 2 + 1
        wider = sizes | {size: next((other for other in itertools.count(least) if other not in taken))}
        with contextlib.suppress(Exception):
            call(model, {name: resized(x, wider) for name, x in inputs.items()})
            sizes = wider
    return [{name: resized(x, sizes) for name, x in inputs.items()}] if sizes else []
def warm_ups(model, inputs):
    others = []
    others += at_other_sizes(model, inputs)
    return others

try:
    function = torch.compile(model, fullgraph=True, dynamic=True)
    for others in warm_ups(model, inputs):
        call(function, others)
    torch.set_num_threads(1)
    tensors = [torch.from_numpy(x).to('cpu') for x in inputs.values()]
    outputs = [y.detach().cpu() for y in function(*tensors)]
    outputs = [y.numpy() for y in outputs]
except Exception:
    traceback.print_exc()
    sys.exit(1)
