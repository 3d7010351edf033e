"""
Bug: A quantised AveragePool with `ceil_mode` and `count_include_pad` gives too small a mean where a window
    reaches beyond the padding
Kind: wrong result
Cause: The QLinearAveragePool kernel divides by the whole window, unlike the AveragePool that it replaces,
    where the maintainers mended that as a bug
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
model (uint8[1,1,5] x0) => (uint8[1,1,2] y0) 
   <float c0 =  {0.02}, uint8 c1 =  {128}, float c2 =  {0.0625}, uint8 c3 =  {128}>
{
   v0 = DequantizeLinear (x0, c0, c1)
   v1 = AveragePool <kernel_shape: ints = [4], strides: ints = [4], pads: ints = [0, 0], ceil_mode: int = 1, count_include_pad: int = 1> (v0)
   y0 = QuantizeLinear (v1, c2, c3)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[1, 2, 3, 4, 5]]], np.uint8),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.add_session_config_entry('session.x64quantprecision', '1')
options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0]
expected = np.array([[[88, 89]]], np.uint8)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, 1.1, equal_nan=True) else 1)
