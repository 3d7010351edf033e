"""
Bug: A Scan over a symbolic number of rows gives only one row
Kind: wrong result
Cause: torch-mlir's lowering of Scan allocates the result from the sizes of its type, in which an unknown size
    is -1; that tensor ends up with one row
Source: fresh graph
Report: none found
"""
# Seen with iree 3.14.0, Python 3.13.16 and NumPy 2.4.6.
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))
import numpy as np
import onnx
from typing import Any
from iree import runtime
from iree.compiler import ir
from iree.compiler.api import Output
from iree.compiler.api import Session
from iree.compiler.api import Source
from iree.compiler.extras import onnx_importer

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 20]>
model (float[rows,3,5] x0) => (float[?,?,?] y0) {
   y0 = Scan (x0) <num_scan_inputs: int = 1, body: graph = body (float[3,5] v3) => (float[3,5] v4) {
      v4 = Identity (v3)
   }>
}
""").SerializeToString()

inputs = {
    'x0': np.ones((2, 3, 5), np.float32),
}

CPU_FLAGS = ['--iree-hal-target-device=local', '--iree-hal-local-target-device-backends=llvm-cpu', '--iree-llvmcpu-target-cpu=host']
def hal_driver(target):
    return 'cuda' if target == 'cuda' else 'local-sync'
def to_mlir(proto):
    info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(proto))
    module = info.create_module(context=ir.Context()).operation
    onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
    return str(module).encode()
def build(proto):
    session = Session()
    session.set_flags(*CPU_FLAGS, '--iree-input-demote-f64-to-f32=false', '--iree-opt-level=O3')
    session.context.enable_multithreading(False)
    errors: list[str] = []

    def note(diagnostic: Any) -> bool:
        if diagnostic.severity.name == 'ERROR':
            errors.append(diagnostic.message)
        return True
    mlir, invocation, output = (to_mlir(proto), session.invocation(), Output.open_membuffer())
    with session.context.attach_diagnostic_handler(note):
        if not (invocation.parse_source(Source.wrap_buffer(session, mlir)) and invocation.execute()):
            raise RuntimeError('\n'.join(errors))
    invocation.output_vm_bytecode(output)
    return runtime.load_vm_flatbuffer(bytes(output.map_memory()), driver=hal_driver('cpu'))

proto = onnx.load_from_string(model)
module = build(proto)
arrays = list(inputs.values())
results = module[proto.graph.name](*arrays)
outputs = [np.array(y.to_host()) for y in (results if len(proto.graph.output) > 1 else [results])]
unsigned = [y.type.tensor_type.elem_type == onnx.TensorProto.UINT8 for y in proto.graph.output]
outputs = [y.view(np.uint8) if fix and y.dtype == np.int8 else y for y, fix in zip(outputs, unsigned)]

actual = outputs[0].dtype.name, outputs[0].shape
expected = 'float32', (2, 3, 5)
print("expected:", expected, "\nactual:  ", actual)
sys.exit(0 if actual == expected else 1)
