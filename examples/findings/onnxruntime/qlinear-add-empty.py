"""
Bug: An abort or a segmentation fault when a quantised Add or Mul gets an empty intermediate tensor, with
    several threads
Kind: crash
Cause: QLinearImpl in qlinear_binary_op.cc does not return early on an empty output, so the parallel path of
    BroadcastLooper runs the kernel on a null pointer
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
import subprocess

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 20]>
model (float[1,1,0,1] x0) => (float[1,1,0,1] y0) 
   <float c0 =  {1}, uint8 c1 =  {0}, float c3 =  {0.03125}, uint8 c4 =  {128}, uint8 c2 =  {216}, float c5 =  {0.03125}, int8 c6 =  {-128}>
{
   v0 = QuantizeLinear (x0, c0, c1)
   v1 = DequantizeLinear (v0, c0, c1)
   v2 = DequantizeLinear (c2, c3, c4)
   v3 = Add (v2, v1)
   v4 = QuantizeLinear (v3, c5, c6)
   y0 = DequantizeLinear (v4, c5, c6)
}
""").SerializeToString()

inputs = {
    'x0': np.zeros((1, 1, 0, 1), np.float32),
}

if "child" not in sys.argv:  # It may die, or never end.
    try:
        status = subprocess.run([sys.executable, __file__, "child"], timeout=70).returncode
    except subprocess.TimeoutExpired:
        status = "none after 70 s"
    print("exit status:", status)
    sys.exit(status if status in (0, 2) else 1)
options = ort.SessionOptions()
options.intra_op_num_threads = 3
options.add_session_config_entry('session.intra_op.allow_spinning', '0')
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
options.add_session_config_entry('session.x64quantprecision', '1')
options.add_session_config_entry('session.qdq_matmulnbits_accuracy_level', '1')
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)
