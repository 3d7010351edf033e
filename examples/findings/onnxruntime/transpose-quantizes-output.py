"""
Bug: A float output of the model is quantised too, if a Transpose and a QuantizeLinear also read it
Kind: wrong result
Cause: TransposeOptimizer inserts a QuantizeLinear and a DequantizeLinear before the Transpose without
    checking for a graph output or another use. If it is used as the scale, the graph gets a cycle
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
model (uint8[1,6] x0) => (float[6,1] y0, uint8[1,6] y1) 
   <float c0 =  {0.25}, uint8 c1 =  {128}, int64[6] c2 =  {-3,-1,-6,-5,4,4}, float c3 =  {1}, uint8 c4 =  {0}>
{
   v0 = DequantizeLinear (x0, c0, c1)
   v1 = Transpose <perm: ints = [1, 0]> (v0)
   y0 = Gather <axis: int = 0> (v1, c2)
   v2 = Transpose <perm: ints = [1, 0]> (y0)
   y1 = QuantizeLinear (v2, c3, c4)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[1, 2, 3, 4, 5, 6]], np.uint8),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.add_session_config_entry('session.x64quantprecision', '1')
options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([[-31.0], [-30.5], [-31.75], [-31.5], [-30.75], [-30.75]], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 0.0, equal_nan=True) else 1)
