"""
Bug: A sum of 9,216 reversed values exceeds the limit of the stack
Kind: error
Cause: A deliberate check, whose limit `--iree-llvmcpu-stack-allocation-limit` sets
Source: variant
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
model (float[9216] x0) => (float[1] y0) 
   <int64[1] c0 =  {-1}, int64[1] c1 =  {-9217}, int64[1] c2 =  {0}, int64[1] c3 =  {-1}, int64[1] c4 =  {0}>
{
   v0 = Slice (x0, c0, c1, c2, c3)
   y0 = ReduceSum <keepdims: int = 1> (v0, c4)
}
""").SerializeToString()

inputs = {
    'x0': np.full((9216,), 1.0, np.float32),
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
    session.set_flags(*CPU_FLAGS, '--iree-input-demote-f64-to-f32=false', '--iree-opt-level=O0')
    session.context.enable_multithreading(False)
    errors: list[str] = []

    def note(diagnostic: Any) -> bool:
        if diagnostic.severity.name == 'ERROR':
            errors.append(diagnostic.message)
        return True
    mlir, invocation, output = (to_mlir(proto), session.invocation(), Output.open_membuffer())
    with session.context.attach_diagnostic_handler(note):
        if not (invocation.parse_source(Source.wrap_buffer(session, mlir)) and invocation.execute()):
            raise NotImplementedError('\n'.join(errors))
    invocation.output_vm_bytecode(output)
    return runtime.load_vm_flatbuffer(bytes(output.map_memory()), driver=hal_driver('cpu'))

# Without optimisation, it runs.
proto = onnx.load_from_string(model)
module = build(proto)
arrays = list(inputs.values())
results = module[proto.graph.name](*arrays)
outputs = [np.array(y.to_host()) for y in (results if len(proto.graph.output) > 1 else [results])]
unsigned = [y.type.tensor_type.elem_type == onnx.TensorProto.UINT8 for y in proto.graph.output]
outputs = [y.view(np.uint8) if fix and y.dtype == np.int8 else y for y, fix in zip(outputs, unsigned)]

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

try:
    proto = onnx.load_from_string(model)
    module = build(proto)
    arrays = list(inputs.values())
    results = module[proto.graph.name](*arrays)
    outputs = [np.array(y.to_host()) for y in (results if len(proto.graph.output) > 1 else [results])]
    unsigned = [y.type.tensor_type.elem_type == onnx.TensorProto.UINT8 for y in proto.graph.output]
    outputs = [y.view(np.uint8) if fix and y.dtype == np.int8 else y for y, fix in zip(outputs, unsigned)]
except Exception:
    traceback.print_exc()
    sys.exit(1)
