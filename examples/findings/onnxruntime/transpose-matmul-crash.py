"""
Bug: A segmentation fault on a Transpose of the batch axis, a Cast, and a MatMul with an operand of lower rank
Kind: crash
Cause: MatmulTransposeFusion swaps the Cast and the Transpose before it checks the ranks, and then gives up
    halfway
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
model (float16[1,1,1] x0) => (float[1,1] y0) 
   <float[1] c0 =  {1}>
{
   v0 = Transpose <perm: ints = [1, 2, 0]> (x0)
   v1 = Cast <to: int = 1> (v0)
   y0 = MatMul (v1, c0)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[1.0]]], np.float16),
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
