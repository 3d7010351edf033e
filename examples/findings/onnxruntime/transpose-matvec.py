"""
Bug: A Transpose that is fused into a matrix-vector MatMul is ignored
Kind: wrong result
Cause: MatmulTransposeFusion sets transA on FusedMatMul, whose kernel ignores it when the second operand is a
    vector
Source: fresh graph
Report: none found
"""
# Seen with onnxruntime 1.32.0, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 20]>
model (float[2,2] x0, float[2] x1) => (float[2] y0) {
   v0 = Transpose <perm: ints = [1, 0]> (x0)
   y0 = MatMul (v0, x1)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[1.0, 2.0], [3.0, 4.0]], np.float32),
    'x1': np.array([1.0, 2.0], np.float32),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([7.0, 10.0], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.0, equal_nan=True) else 1)
