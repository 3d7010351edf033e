"""
Bug: A fused BERT attention gives another result if its mask holds values other than 0 and 1
Kind: wrong result
Cause: AttentionFusion is meant for masks of 0 and 1, and cannot see the values of an input
Source: mutant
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
<ir_version: 8, opset_import: ["" : 12]>
model (float[n2,n2,n8] x0, float[n2,n2] x1) => (float[?,?,?] y0) 
   <float[8] c2 =  {1,2,3,4,5,6,7,8}, float[8] c3 =  {1,2,3,4,5,6,7,8}, float c0 =  {2}, float c1 =  {1e-05}, float[8,8] c4 =  {1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64}, float[8] c5 =  {1,2,3,4,5,6,7,8}, int64[4] c6 =  {0,0,2,4}, float[8,8] c7 =  {-1,0,-0,-1,1,-1,1,-0,0,-0,1,0,-0,1,-1,-1,-0,1,0,-1,-0,1,-0,-0,-1,-1,1,1,-1,0,0,-1,1,-1,-0,1,-1,1,-1,1,1,-1,1,1,-0,1,-1,0,0,-0,-1,1,0,-0,-0,-1,0,0,0,1,-1,0,-0,1}, float[8] c8 =  {1,2,3,4,5,6,7,8}, int64[4] c9 =  {0,0,2,4}, float c10 =  {2}, float c11 =  {1}, float c12 =  {-10000}, float[8,8] c13 =  {1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64}, float[8] c14 =  {1,2,3,4,5,6,7,8}, int64[4] c15 =  {0,0,2,4}, int64[3] c16 =  {0,0,8}, float[8,8] c17 =  {0,-0,1,1,-1,1,0,-1,0,0,-0,1,-0,0,-0,-1,1,-0,-0,-1,0,-0,0,1,-0,-0,0,1,0,1,0,-1,1,-1,0,-0,-1,1,-1,0,0,-0,1,1,0,0,-1,1,-0,-1,0,1,-1,0,1,-0,1,0,-0,0,-1,-1,0,-1}, float[8] c18 =  {1,2,3,4,5,6,7,8}>
{
   v0 = ReduceMean <axes: ints = [2], keepdims: int = 1> (x0)
   v1 = Sub (x0, v0)
   v2 = Pow (v1, c0)
   v3 = ReduceMean <axes: ints = [2], keepdims: int = 1> (v2)
   v4 = Add (v3, c1)
   v5 = Sqrt (v4)
   v6 = Div (v1, v5)
   v7 = Mul (v6, c2)
   v8 = Add (v7, c3)
   v9 = MatMul (v8, c4)
   v10 = Add (v9, c5)
   v11 = Reshape (v10, c6)
   v12 = Transpose <perm: ints = [0, 2, 1, 3]> (v11)
   v13 = MatMul (v8, c7)
   v14 = Add (v13, c8)
   v15 = Reshape (v14, c9)
   v16 = Transpose <perm: ints = [0, 2, 3, 1]> (v15)
   v17 = MatMul (v12, v16)
   v18 = Div (v17, c10)
   v19 = Unsqueeze <axes: ints = [1]> (x1)
   v20 = Unsqueeze <axes: ints = [2]> (v19)
   v21 = Sub (c11, v20)
   v22 = Mul (v21, c12)
   v23 = Add (v18, v22)
   v24 = Softmax <axis: int = 3> (v23)
   v25 = MatMul (v8, c13)
   v26 = Add (v25, c14)
   v27 = Reshape (v26, c15)
   v28 = Transpose <perm: ints = [0, 2, 1, 3]> (v27)
   v29 = MatMul (v24, v28)
   v30 = Transpose <perm: ints = [0, 2, 1, 3]> (v29)
   v31 = Reshape (v30, c16)
   v32 = MatMul (v31, c17)
   v33 = Add (v32, c18)
   y0 = Add (v33, v8)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[-2.0, -1.0, 4.0, 1.0, 0.0, -4.0, 0.0, 4.0], [0.0, -2.0, -2.0, 4.0, 0.0, -1.0, 2.0,
            1.0]], [[-0.0, -0.0, 0.0, -3.0, -4.0, 3.0, -2.0, -0.0], [0.0, 4.0, -4.0, 2.0, 4.0,
            -2.0, 4.0, 4.0]]], np.float32),
    'x1': np.array([[-3.0, 3.0], [8.0, 4.0]], np.float32),
}

options = ort.SessionOptions()
options.intra_op_num_threads = 1
choices = {'providers': ['CPUExecutionProvider'], 'enable_fallback': False}
session = ort.InferenceSession(model, options, **choices)
outputs = session.run(None, inputs)

actual = outputs[0].flat[[4, 12]]
expected = np.array([-7952.0654, -7952.233], np.float32)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if np.allclose(actual, expected, 0, [382.5054709006073, 381.8745226322136], equal_nan=True) else 1)
