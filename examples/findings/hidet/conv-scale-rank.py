"""
Bug: A convolution times a constant of rank below 4 can throw, when optimised
Kind: error
Cause: `Conv2dScalePattern` indexes axes 2 and 3 of the constant without checking its rank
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
model (float[1,2,1,1] x0) => (float[1,2,1,1] y0) 
   <float[2,1,1,1] c0 =  {1,1}, float[2] c1 =  {1,1}, float[1] c2 =  {1}>
{
   v0 = Conv <kernel_shape: ints = [1, 1], strides: ints = [2, 2], pads: ints = [0, 0, 0, 0], group: int = 2> (x0, c0, c1)
   y0 = Mul (v0, c2)
}
""").SerializeToString()

inputs = {
    'x0': np.full((1, 2, 1, 1), 1.0, np.float32),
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
