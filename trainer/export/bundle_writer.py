"""Writing a trained torch module as a bundle."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
import numpy as np
import onnx
import torch
from numpy.typing import NDArray

from edge.models.bundle import CHECK_FILE, MANIFEST_FILE, NETWORK_FILE, Bundle, Manifest, load_bundle


def write_bundle(
    folder: Path, network: torch.nn.Module, check_inputs: Mapping[str, NDArray[np.float32]], manifest: Manifest
) -> Bundle:
    """Export a network with one output. check_inputs are typical inputs by name, with a batch of two or more."""
    folder.mkdir(parents=True, exist_ok=True)
    batch = torch.export.Dim("batch")
    program = torch.onnx.export(
        network.cpu().eval(),
        tuple(torch.from_numpy(values) for values in check_inputs.values()),
        input_names=list(check_inputs),
        output_names=["output"],
        dynamic_shapes=tuple({0: batch} for _ in check_inputs),
        opset_version=18,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    for node in model.graph.node:
        del node.metadata_props[:]  # holds the trainer's source paths
    onnx.save(model, folder / NETWORK_FILE)
    np.savez_compressed(folder / CHECK_FILE, allow_pickle=False, **check_inputs)
    (folder / MANIFEST_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
    return load_bundle(folder)
