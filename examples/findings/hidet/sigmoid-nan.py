"""
Bug: Sigmoid of a large negative number is NaN
Kind: wrong result
Cause: `SigmoidOp` computes `1 / (1 + exp(-x))`, which overflows below -88.7, and is built with `-ffast-math`,
    under which the same loop in plain C++ gives NaN too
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
model (float[4,2,1] x0) => (float[4,2,1] y0) {
   y0 = Sigmoid (x0)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[-0.25], [0.25]], [[1.6777216e+07], [-0.0]], [[0.25], [0.0]], [[-1.6777216e+07],
            [-4.5]]], np.float32),
}

def optimised(graph):
    return hidet.graph.optimize(graph)

hidet.Tensor.cuda = lambda tensor: tensor
dlpack.read_longs = lambda start, count: ctypes.cast(start, ctypes.POINTER(ctypes.c_int64))[:count]
tensors = [hidet.asarray(x, device='cpu') for x in inputs.values()]
symbols = list(map(hidet.symbol_like, tensors))
module = hidet.graph.frontend.from_onnx(onnx.load_from_string(model))
graph, tensors = (hidet.trace_from(module.graph(*symbols), symbols), tensors)
outputs = [y.cpu().numpy() for y in optimised(graph).forward(tensors)]

actual = outputs[0]
expected = np.array([[[0.4378235], [0.5621765]], [[1.0], [0.5]], [[0.5621765], [0.5]], [[0.0],
            [0.010986943]]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 5.7e-07, equal_nan=True) else 1)
