"""
Bug: The compiler dies of a division by zero on a ScatterElements with no updates
Kind: crash
Cause: AnnotateDispatches estimates a cost to name the dispatch, and its `saturatingMul` divides by each size
    of the empty operand
Source: fresh graph
Report: https://github.com/iree-org/iree/pull/24947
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
import subprocess

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 20]>
model (float[1,1,1,1] x0) => (float[1,1,1,1] y0) 
   <float[0,1,1,1] c2 =  {}, int64[0,1,1,1] c0 =  {}, int64[4] c1 =  {0,1,1,1}>
{
   v0 = Expand (c0, c1)
   y0 = ScatterElements <axis: int = 0> (x0, v0, c2)
}
""").SerializeToString()

inputs = {
    'x0': np.array([[[[1.0]]]], np.float32),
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

if "child" not in sys.argv:  # It may die, or never end.
    try:
        status = subprocess.run([sys.executable, __file__, "child"], timeout=310).returncode
    except subprocess.TimeoutExpired:
        status = "none after 310 s"
    print("exit status:", status)
    sys.exit(status if status in (0, 2) else 1)
proto = onnx.load_from_string(model)
module = build(proto)
arrays = list(inputs.values())
results = module[proto.graph.name](*arrays)
outputs = [np.array(y.to_host()) for y in (results if len(proto.graph.output) > 1 else [results])]
unsigned = [y.type.tensor_type.elem_type == onnx.TensorProto.UINT8 for y in proto.graph.output]
outputs = [y.view(np.uint8) if fix and y.dtype == np.int8 else y for y, fix in zip(outputs, unsigned)]
