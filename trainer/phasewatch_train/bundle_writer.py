"""Writing a trained torch module as a bundle."""

import copy
import hashlib
import logging
import shutil
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path

import msgspec
import numpy as np
import onnx
import torch
from numpy.typing import NDArray

from phasewatch.errors import Refusal
from phasewatch.files import move_in
from phasewatch.models.bundle import CHECK_FILE, MANIFEST_FILE, NETWORK_FILE, Bundle, Manifest, load_bundle
from phasewatch.models.engine_builder import installed_flavours
from phasewatch.models.engine_cache import build_and_cache
from phasewatch.models.onnx_runner import OnnxRunner, relative_gap

log = logging.getLogger(__name__)

OPSET = 18
"""Read by ONNX Runtime, TensorRT 10 and 11, and TensorRT-RTX."""
LARGEST_GAP = 1e-4


def write_bundle(
    folder: Path,
    network: torch.nn.Module,
    check_inputs: Mapping[str, NDArray[np.float32]],
    manifest: Manifest,
) -> Bundle:
    """Export a network with one output. check_inputs are typical inputs by name, with a batch of two or more.

    The bundle appears whole or not at all. It replaces an older one, whose other files are kept.
    """
    check_destination(folder)
    folder = folder.resolve()
    network = copy.deepcopy(network).cpu().eval()
    network_bytes = _to_onnx(network, check_inputs)
    manifest = msgspec.structs.replace(manifest, network_sha256=hashlib.sha256(network_bytes).hexdigest())
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".bundle-") as scratch:
            staged = Path(scratch, "new")
            staged.mkdir()
            if folder.exists():
                ours = shutil.ignore_patterns(NETWORK_FILE, CHECK_FILE, MANIFEST_FILE)
                shutil.copytree(folder, staged, symlinks=True, ignore=ours, dirs_exist_ok=True)
            (staged / NETWORK_FILE).write_bytes(network_bytes)
            np.savez_compressed(staged / CHECK_FILE, allow_pickle=False, **check_inputs)
            (staged / MANIFEST_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
            _check_against_torch(load_bundle(staged), network)
            _move_into_place(staged, folder)
    except OSError as error:
        raise Refusal(f"The model could not be written to {folder}: {error}") from error
    bundle = load_bundle(folder)
    if manifest.name != "starter" and installed_flavours():  # the starter ships to other machines
        try:
            build_and_cache(bundle)
        except Exception as fault:
            log.warning("%s has no TensorRT engine yet, because %s", bundle.id, fault)
    return bundle


def check_destination(folder: Path) -> None:
    """Refuse to write over anything but an empty folder or a bundle. Worth calling before a long training."""
    try:
        if folder.exists() and any(folder.iterdir()):
            msgspec.json.decode((folder / MANIFEST_FILE).read_bytes(), type=Manifest)
    except (OSError, msgspec.DecodeError) as error:
        raise Refusal(f"{folder} exists and is not a model bundle. Name a new or empty folder.") from error


def _to_onnx(network: torch.nn.Module, check_inputs: Mapping[str, NDArray[np.float32]]) -> bytes:
    batch = torch.export.Dim("batch")
    logging.disable(logging.WARNING)  # the exporter's remarks are about its own internals
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                network,
                tuple(torch.from_numpy(values) for values in check_inputs.values()),
                input_names=list(check_inputs),
                output_names=["output"],
                dynamic_shapes=tuple({0: batch} for _ in check_inputs),
                opset_version=OPSET,
                verbose=False,
            )
    finally:
        logging.disable(logging.NOTSET)
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del part.metadata_props[:]  # holds the trainer's source paths
    return model.SerializeToString(deterministic=True)


def _check_against_torch(bundle: Bundle, network: torch.nn.Module) -> None:
    runner = OnnxRunner(bundle.network_path)
    for rows in (slice(None), slice(1)):  # a second batch size shows that it was not fixed by the export
        inputs = [values[rows] for values in bundle.check_inputs().values()]
        with torch.no_grad():
            expected = network(*map(torch.from_numpy, inputs)).numpy()
        if not np.isfinite(expected).all():
            raise Refusal("Training diverged: the network's answers are not numbers. No model was written.")
        if (gap := relative_gap(runner(*inputs), expected)) > LARGEST_GAP:
            raise Refusal(
                f"The exported network differs from the trained one by {gap:.2g}. No model was written."
            )


def _move_into_place(staged: Path, folder: Path) -> None:
    old = staged.with_name("old")
    try:
        if folder.exists():
            folder.rename(old)
        move_in(staged, folder)
    except BaseException:
        if old.exists() and not folder.exists():
            old.rename(folder)
        raise
