#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
# Crash in slice, slice_update, reduce_l2, slice on float32
# Seen with iree 3.14.0
import os, sys, traceback
from pathlib import Path

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

import numpy as np
import onnx
from iree import runtime
from iree.compiler import ir
from iree.compiler.api import Output, Session, Source
from iree.compiler.extras import onnx_importer
import subprocess

here = Path(__file__).parent

# model.onnx, opset 20, takes (x0: f32[1, 16]):
#   c0 = i64[1] {0}
#   c1 = i64[1] {12}
#   c2 = i64[1] {1}
#   c3 = i64[1] {1}
#   c4 = i64[1] {0}
#   c5 = i64[1] {3}
#   c6 = i64[1] {1}
#   c7 = i64[1] {1}
#   c8 = i64[1] {15}
#   c9 = i64[1] {16}
#   c10 = i64[1] {1}
#   c11 = i64[1] {1}
#   c12 = i64[1] {1}
#   c13 = i64[1] {0}
#   c14 = i64[1] {0}
#   c15 = i64[1] {1}
#   c16 = i64[1] {0}
#   c17 = i64[1] {1}
#   v0 = Slice(x0, c0, c1, c2, c3)
#   v1 = Slice(x0, c4, c5, c6, c7)
#   v2 = Slice(x0, c8, c9, c10, c11)
#   v3 = Concat(v1, v0, v2, axis=1)
#   v4 = ReduceL2(v3, c12, keepdims=0)
#   v5 = ReduceL2(v4, c13, keepdims=1)
#   y0 = Slice(v5, c14, c15, c16, c17)
#   return y0
model = (here / "model.onnx").read_bytes()

def inputs():
    return {
        'x0': np.array([[1.0, 1.0, 4.0, 2.0, 1.0, 1.0, 1.0, 3.0, 4.0, 1.0, 4.0, 3.0, 2.0, 1.0, 2.0, 2.0]],
            np.float32),
    }

def run(model, inputs, optimise):
    model = onnx.shape_inference.infer_shapes(onnx.load_from_string(model))
    session = Session()
    session.set_flags("--iree-hal-target-device=local",
                      "--iree-hal-local-target-device-backends=llvm-cpu",
                      "--iree-llvmcpu-target-cpu=host",
                      "--iree-input-demote-f64-to-f32=false",
                      "--iree-opt-level=O3" if optimise else "--iree-opt-level=O0")
    info = onnx_importer.ModelInfo(model)
    module = info.create_module(context=ir.Context()).operation
    onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
    invocation, output = session.invocation(), Output.open_membuffer()
    invocation.enable_console_diagnostics()
    source = Source.wrap_buffer(session, str(module).encode())
    if not (invocation.parse_source(source) and invocation.execute()):
        raise RuntimeError("IREE could not compile the model")
    invocation.output_vm_bytecode(output)
    function = runtime.load_vm_flatbuffer(bytes(output.map_memory()), driver="local-sync")[model.graph.name]
    results = function(*inputs.values())
    outputs = [np.array(y.to_host()) for y in (results if len(model.graph.output) > 1 else [results])]
    # IREE's integers have no sign.
    return [y.view(np.uint8) if declared.type.tensor_type.elem_type == onnx.TensorProto.UINT8 else y
            for y, declared in zip(outputs, model.graph.output)]

if sys.argv[1:] == ["child"]:
    run(model, inputs(), optimise=True)
    sys.exit(0)

print("expected: it runs to the end")
try:
    status = subprocess.run([sys.executable, __file__, "child"], timeout=310).returncode
except subprocess.TimeoutExpired:
    print("actual: still running after 310 s")
    sys.exit(1)
print("actual: exit status", status)
sys.exit(status if status in (0, 2) else 1)
