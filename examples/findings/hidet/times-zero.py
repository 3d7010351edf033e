"""
Bug: `-(x * 0)` on int32 fails an assertion, when optimised; a division by `x * 0` throws too
Kind: error
Cause: `GridComputeInliner` inlines the folded product as something that is not an `Expr`, and `Neg` asserts
    that it is one
Source: fresh graph
Report: none found
"""
# Seen with hidet 0.6.1, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import onnx
import ctypes
import hidet
from hidet.graph.impl import dlpack

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 17]>
model (int32[1] x0) => (int32[1] y0) 
   <int32 c0 =  {0}>
{
   v0 = Mul (x0, c0)
   y0 = Neg (v0)
}
""").SerializeToString()

inputs = {
    'x0': np.array([1], np.int32),
}

def optimised(graph):
    return graph

# Without optimisation, it runs.
hidet.Tensor.cuda = lambda tensor: tensor
dlpack.read_longs = lambda start, count: ctypes.cast(start, ctypes.POINTER(ctypes.c_int64))[:count]
tensors = [hidet.asarray(x, device='cpu') for x in inputs.values()]
symbols = list(map(hidet.symbol_like, tensors))
module = hidet.graph.frontend.from_onnx(onnx.load_from_string(model))
graph, tensors = (hidet.trace_from(module.graph(*symbols), symbols), tensors)
outputs = [y.cpu().numpy() for y in optimised(graph).forward(tensors)]

def optimised(graph):
    return hidet.graph.optimize(graph)

try:
    hidet.Tensor.cuda = lambda tensor: tensor
    dlpack.read_longs = lambda start, count: ctypes.cast(start, ctypes.POINTER(ctypes.c_int64))[:count]
    tensors = [hidet.asarray(x, device='cpu') for x in inputs.values()]
    symbols = list(map(hidet.symbol_like, tensors))
    module = hidet.graph.frontend.from_onnx(onnx.load_from_string(model))
    graph, tensors = (hidet.trace_from(module.graph(*symbols), symbols), tensors)
    outputs = [y.cpu().numpy() for y in optimised(graph).forward(tensors)]
except Exception:
    traceback.print_exc()
    sys.exit(1)
