"""
Bug: A Softmax that is quantised by axis uses the first scale for all; Conv, Sigmoid, Where and others fail
Kind: wrong result
Cause: QDQSelectorActionTransformer does not check that activations have a single scale, as its QLinear
    kernels need
Source: mutant
Report: https://github.com/microsoft/onnxruntime/issues/24518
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
model (uint8[1,1,1,2,1,1] x0) => (uint8[1,1,1,2,1,1] y0) 
   <uint8 c1 =  {255}, float c0 =  {0.37695312}, float[2] c2 =  {0.5,0.25}, uint8[2] c3 =  {1,2}>
{
   v0 = DequantizeLinear (x0, c0, c1)
   v1 = Softmax <axis: int = 3> (v0)
   y0 = QuantizeLinear <axis: int = 3> (v1, c2, c3)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[[[[20]], [[29]]]]]], np.uint8),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.add_session_config_entry('session.x64quantprecision', '1')
options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([[[[[[1]], [[6]]]]]], np.uint8)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 1.1, equal_nan=True) else 1)
