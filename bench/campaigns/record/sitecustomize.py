"""On a worker's PYTHONPATH, this keeps every optimised model that ONNX Runtime runs, with its inputs."""

import os
import pickle
from typing import Any

import onnxruntime as ort


class _Recording(ort.InferenceSession):  # type: ignore[misc]
    def __init__(self, model: bytes, options: Any, *more: Any, **named: Any) -> None:
        super().__init__(model, options, *more, **named)
        optimised = options.graph_optimization_level == ort.GraphOptimizationLevel.ORT_ENABLE_ALL
        self.kept_model = model if optimised and not named.get("disabled_optimizers") else None

    def run(self, names: Any, inputs: Any) -> Any:
        outputs = super().run(names, inputs)
        if self.kept_model:
            with open(os.environ["RECORD"], "ab") as file:
                pickle.dump((self.kept_model, inputs), file)
        return outputs


ort.InferenceSession = _Recording
