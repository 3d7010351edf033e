"""
Bug: A segmentation fault in InstanceNormalization on an empty tensor
Kind: crash
Cause: The InstanceNormalization kernel takes the mean of each channel without checking that it has an element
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
model (float[1,0] x0, float[1,0] x1, float[0] x2) => (float[1,0] y0) 
   <float[0] c4 =  {}, int64[3] c0 =  {1,8,0}, float[8] c1 =  {1,1,1,1,1,1,1,1}, float[8] c2 =  {0,0,0,0,0,0,0,0}, int64[2] c3 =  {1,0}, int64[1] c5 =  {0}, int64[1] c6 =  {0}>
{
   v0 = Add (x0, x1)
   v1 = Reshape <allowzero: int = 1> (v0, c0)
   v2 = InstanceNormalization <epsilon: float = 1e-06> (v1, c1, c2)
   v3 = Reshape <allowzero: int = 1> (v2, c3)
   v4 = Reshape <allowzero: int = 1> (c4, c5)
   v5 = Mul (v3, v4)
   v6 = Reshape <allowzero: int = 1> (x2, c6)
   y0 = Add (v5, v6)
}
""").SerializeToString()

inputs = {
    'x0': np.zeros((1, 0), np.float32),
    'x1': np.zeros((1, 0), np.float32),
    'x2': np.zeros((0,), np.float32),
}

if "child" not in sys.argv:  # It may die, or never end.
    try:
        status = subprocess.run([sys.executable, __file__, "child"], timeout=70).returncode
    except subprocess.TimeoutExpired:
        status = "none after 70 s"
    print("exit status:", status)
    sys.exit(status if status in (0, 2) else 1)
options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)
