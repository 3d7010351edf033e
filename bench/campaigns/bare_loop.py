"""Prints how many of the recorded models ONNX Runtime loads and runs in a CPU-second: bare_loop.py FILE."""

import pickle
import sys
import time

import onnxruntime as ort

models = []
with open(sys.argv[1], "rb") as file:
    while file.peek():
        models.append(pickle.load(file))

options = ort.SessionOptions()
options.intra_op_num_threads = 1
options.log_severity_level = 4
start = time.process_time()
for model, inputs in models:
    ort.InferenceSession(model, options).run(None, inputs)
print(len(models) / (time.process_time() - start))
