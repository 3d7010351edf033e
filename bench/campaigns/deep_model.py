"""Writes a residual network of small layers: deep_model.py NODES FILE."""

import sys

import numpy as np
import onnx
from onnx import helper, numpy_helper

_WIDTH = 8

random = np.random.default_rng(0)
nodes, weights = [], []
blocks = int(sys.argv[1]) // 4
for i in range(blocks):
    for name, shape in ((f"w{i}", (_WIDTH, _WIDTH)), (f"b{i}", (_WIDTH,))):
        weights.append(numpy_helper.from_array(random.uniform(-1, 1, shape).astype("f4") / blocks, name))
    nodes += [
        helper.make_node("MatMul", [f"x{i}", f"w{i}"], [f"product{i}"]),
        helper.make_node("Add", [f"product{i}", f"b{i}"], [f"sum{i}"]),
        helper.make_node("Relu", [f"sum{i}"], [f"active{i}"]),
        helper.make_node("Add", [f"x{i}", f"active{i}"], [f"x{i + 1}"]),
    ]
first, last = (
    helper.make_tensor_value_info(f"x{i}", onnx.TensorProto.FLOAT, (4, _WIDTH)) for i in (0, blocks)
)
graph = helper.make_graph(nodes, "deep", [first], [last], weights)
onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9), sys.argv[2])
