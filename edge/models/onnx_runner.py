"""Running a network on the CPU with ONNX Runtime."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray


class OnnxRunner:
    description = "ONNX Runtime (CPU)"

    def __init__(self, network_path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a second thread slows models this small on a busy machine
        self._session = onnxruntime.InferenceSession(network_path, options, providers=["CPUExecutionProvider"])
        self._input_names = [declared.name for declared in self._session.get_inputs()]

    def __call__(self, *inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        return self._session.run(None, dict(zip(self._input_names, inputs, strict=True)))[0]
