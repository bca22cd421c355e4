"""Small untrained networks as bundles, written without torch."""

import msgspec
import numpy as np
from onnx import TensorProto, helper, numpy_helper

from phasewatch.models.bundle import CHECK_FILE, MANIFEST_FILE, NETWORK_FILE, Manifest, load_bundle


def linear_bundle(folder, seed=0):
    """output = relu(left @ weights) + right, for inputs of 5 and 3 columns."""
    rng = np.random.default_rng(seed)

    def rows(name, columns):
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", columns])

    graph = helper.make_graph(
        [
            helper.make_node("MatMul", ["left", "weights"], ["product"]),
            helper.make_node("Relu", ["product"], ["active"]),
            helper.make_node("Add", ["active", "right"], ["output"]),
        ],
        "linear",
        [rows("left", 5), rows("right", 3)],
        [rows("output", 3)],
        [numpy_helper.from_array(rng.normal(size=(5, 3)).astype(np.float32), "weights")],
    )
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 18)])
    folder.mkdir(parents=True)
    (folder / NETWORK_FILE).write_bytes(model.SerializeToString())
    left, right = linear_inputs(8)
    np.savez(folder / CHECK_FILE, left=left, right=right)
    (folder / MANIFEST_FILE).write_bytes(msgspec.json.encode(Manifest(kind="labeler", name="test", spec={})))
    return load_bundle(folder)


def linear_inputs(rows):
    rng = np.random.default_rng(rows)
    return [rng.normal(size=(rows, columns)).astype(np.float32) for columns in (5, 3)]
