"""ONNX Runtime behind a driver that misbehaves as the first element of its input says."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from typing import Any

import onnxruntime as ort

VERSION = "1.0"


def run(model: bytes, inputs: dict[str, Any], settings: Any) -> Any:
    values = next(iter(inputs.values()))
    fault = int(values.flat[0]) if settings.optimise and "FAULTS_FIXED" not in os.environ else 0
    outputs = ort.InferenceSession(model).run(None, inputs)
    if fault == 1:
        outputs[0].flat[-1] += 1
    elif fault == 2:
        raise RuntimeError("planted")
    elif fault == 3:
        os.abort()
    elif fault == 4:
        time.sleep(1000)
    elif fault == 5:
        values.flat[-1] += 1
    elif fault == 6:
        for stream in (sys.stdout, sys.stderr):
            stream.buffer.write(bytes(range(256)) * 4000)
    elif fault == 7:
        raise NotImplementedError(subprocess.check_output(["sh", "-c", "echo $PATH"], text=True))
    return outputs
