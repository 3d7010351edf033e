"""What ONNX Runtime did to a model: its log names the transformers, and the saved model the operators."""

from __future__ import annotations

import collections
import contextlib
import functools
import os
import re
import tempfile
from collections.abc import Iterator
from typing import IO, Any

import onnxruntime as ort
from onnxruntime.datasets import get_example

_TRANSFORMER = re.compile(r"GraphTransformer (\S+) modified: (\d)")
_CAST_CHAINS = "optimization.enable_cast_chain_elimination"
_INFO = 1
_LARGEST_SAVED = 1 << 20

# The log names these rules only as one transformer. For each: the operators of which it takes one away, and
# those of which it needs one beside it.
_RULE_BASED = "Level1_RuleBasedTransformer"
_RULES = {
    "EliminateIdentity": ("Identity", ""),
    "EliminateSlice": ("Slice", ""),
    "EliminateDropout": ("Dropout", ""),
    "UnsqueezeElimination": ("Unsqueeze", ""),
    "ExpandElimination": ("Expand", ""),
    "CastElimination": ("Cast", ""),
    "CastChainElimination": ("Cast", ""),
    "PreShapeNodeElimination": ("Cast", "Shape"),
    "NoopElimination": ("Add Sub Mul Div", ""),
    "DivMulFusion": ("Mul", "Div"),
    "FuseReluClip": ("Relu", "Clip"),
    "GemmSumFusion": ("Sum", "Gemm"),
    "GemmTransposeFusion": ("Transpose", "Gemm MatMul"),
    "NotWhereFusion": ("Not", "Where"),
    "ConvAddFusion": ("Add", "Conv"),
    "ConvMulFusion": ("Mul", "Conv"),
    "ConvBNFusion": ("BatchNormalization", "Conv"),
    "Pad_Fusion": ("Pad", "Conv MaxPool AveragePool"),
    "MatMul_BatchNormalization_Fusion": ("BatchNormalization", "MatMul"),
    "LabelEncoderFusion": ("LabelEncoder", ""),
}

_fired: list[str] = []


def fired() -> list[str]:
    """Since the last call."""
    names = _fired.copy()
    _fired.clear()
    return names


@functools.cache
def _log_file() -> IO[bytes]:
    return tempfile.TemporaryFile(buffering=0)


def _logged_session(model: Any, options: Any, choices: dict[str, Any], log: list[tuple[str, str]]) -> Any:
    """The log goes to standard error, and nowhere else."""
    options.log_severity_level = _INFO
    file, standard_error = _log_file(), os.dup(2)
    file.seek(0)
    os.dup2(file.fileno(), 2)
    try:
        return ort.InferenceSession(model, options, **choices)
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
        log += _TRANSFORMER.findall(os.pread(file.fileno(), file.tell(), 0).decode(errors="replace"))


def _log_of(model: Any, level: Any, disabled: list[str], cast_chains: bool = False) -> list[tuple[str, str]]:
    options = ort.SessionOptions()
    options.add_session_config_entry(_CAST_CHAINS, str(int(cast_chains)))
    options.intra_op_num_threads = 1
    options.graph_optimization_level = level
    choices = {
        "providers": ["CPUExecutionProvider"],
        "enable_fallback": False,
        "disabled_optimizers": disabled,
    }
    log: list[tuple[str, str]] = []
    with contextlib.suppress(Exception):  # What was logged until then stands.
        _logged_session(model, options, choices, log)
    return log


def known_passes() -> list[str]:
    """The log names the transformers that change nothing too."""
    log = _log_of(get_example("sigmoid.onnx"), ort.GraphOptimizationLevel.ORT_ENABLE_ALL, [])
    return [*(name for name, _ in log), *_RULES]


def _varint(message: bytes, at: int) -> tuple[int, int]:
    """Its value, and where it ends."""
    value = shift = 0
    while message[at] & 0x80:
        value |= (message[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | message[at] << shift, at + 1


def _fields(message: bytes, number: int) -> Iterator[bytes]:
    """Of a protobuf message whose fields are all varints or have a length."""
    at = 0
    while at < len(message):
        tag, at = _varint(message, at)
        value, at = _varint(message, at)
        if tag & 7 == 2:
            if tag >> 3 == number:
                yield message[at : at + value]
            at += value


def _operators(model: bytes) -> collections.Counter[str]:
    """Counts ModelProto.graph.node.op_type, without the package onnx."""
    nodes = (node for graph in _fields(model, 7) for node in _fields(graph, 1))
    return collections.Counter(name.decode() for node in nodes for name in _fields(node, 4))


def _rules_that_fire(model: bytes, present: set[str], removed: set[str], cast_chains: bool) -> list[str]:
    """If several may have fired, each is tried with the others off."""

    def fires(rule: str) -> bool:
        others = [other for other in _RULES if other != rule]
        return (_RULE_BASED, "1") in _log_of(
            model, ort.GraphOptimizationLevel.ORT_ENABLE_BASIC, others, cast_chains
        )

    candidates = [
        rule
        for rule, (taken, beside) in _RULES.items()
        if removed.intersection(taken.split())
        and (not beside or present.intersection(beside.split()))
        and (cast_chains or rule != "CastChainElimination")
    ]
    return candidates if len(candidates) == 1 else list(filter(fires, candidates))


def traced_session(model: bytes, options: Any, choices: dict[str, Any], cast_chains: bool) -> Any:
    saved = os.path.join(tempfile.gettempdir(), "optimised.onnx")
    if len(model) <= _LARGEST_SAVED:
        options.optimized_model_filepath = saved
    log: list[tuple[str, str]] = []
    try:
        session = _logged_session(model, options, choices, log)
    finally:
        _fired[:] = [name for name, modified in log if modified == "1"]
    if options.optimized_model_filepath:
        with open(saved, "rb") as file:
            after = _operators(file.read())
        os.remove(saved)  # Writing over it would wait for the disk.
        before = _operators(model) if _fired else after
        removed = set(before - after)
        if _RULE_BASED in _fired:
            _fired.extend(_rules_that_fire(model, set(before), removed, cast_chains))
        _fired.extend([*(f"kernel:{name}" for name in after), *(f"removed:{name}" for name in removed)])
    return session
