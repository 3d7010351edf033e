"""
Bug: Transpose of a matrix ignores the identity permutation
Kind: wrong result
Cause: `ops.transpose` swaps the axes of any matrix without reading `axes`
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
model (float[2,1] x0) => (float[2,1] y0) {
   y0 = Transpose <perm: ints = [0, 1]> (x0)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[1.0], [2.0]], np.float32),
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

actual = outputs[0].dtype.name, outputs[0].shape
expected = 'float32', (2, 1)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if actual == expected else 1)
