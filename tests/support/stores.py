"""Stores for tests and benchmarks, filled the way the daemon fills them but without files."""

import hashlib
import os
import shutil
import sys
import time
from pathlib import PurePath

import msgspec
import numpy as np

from phasewatch.analysis import analyze_map
from phasewatch.daemon.job_runner import JobRunner
from phasewatch.daemon.jobs import Done, FollowMoves
from phasewatch.filing.events import Found
from phasewatch.filing.places import Place
from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.models.bundle import MANIFEST_FILE, STARTER_DIR, load_bundle
from phasewatch.operations.commit import ImageResult, MapResult
from phasewatch.operations.correcting import correct_places
from phasewatch.operations.sample_models import SampleModels
from phasewatch.operations.sheets import store_rows
from phasewatch.samples.contents import read_contents
from phasewatch.store.actions import UseModels
from phasewatch.store.fingerprint import fingerprint
from phasewatch.store.groups import GROUP_FILE, write_attributes
from phasewatch.store.labellings import labelling_name
from phasewatch.store.naming_actions import Name
from phasewatch.store.records import Source, SourceFile, digest
from phasewatch.store.relatives.landmarks import LANDMARK
from phasewatch.store.relatives.stored import remember_landmarks
from phasewatch.store.writing.actions import record_action
from phasewatch.store.writing.store import WritableStore

FOLDER = "/exports"


def source_of(scan, path):
    content = (scan.euler_rad if isinstance(scan, EbsdMap) else scan.pixels).tobytes()
    file = SourceFile(PurePath(path).name, len(content), hashlib.sha256(content).hexdigest())
    return Source(Place(FOLDER, path), (file,))


def add_scan(store, scan, path, job_runner=None):
    """Analyse an EbsdMap or a SemImage as if it had been found at this path, and return its id."""
    job_runner = job_runner or JobRunner(store)
    source = source_of(scan, path)
    if isinstance(scan, EbsdMap):
        settings = job_runner.committer.settings()
        result = MapResult(source, analyze_map(scan, job_runner.labeler(), settings), fingerprint(scan))
    else:
        result = ImageResult(source, scan, 0.0)
    measurement_id = job_runner.committer.commit(result).measurement
    assert job_runner.do(FollowMoves()) == Done()
    assert not job_runner.sample_models.label_waiting()
    return measurement_id


def add_sheet(store, rows, file=f"{FOLDER}/samples.csv"):
    sample_models = SampleModels(store)
    store_rows(sample_models, file, list(rows), given=False)
    assert not sample_models.label_waiting()


def simulated_store(folder, fields, shape=(40, 50), seed=0):
    """fields gives each sample's number of simulated maps of a dual-phase steel."""
    from phasewatch.simulator.recipe import Instrument, Recipe
    from phasewatch.simulator.steel import simulate

    store, recipe = WritableStore(folder), Recipe(fractions={"ferrite": 0.4, "martensite": 0.6})
    for sample, count in fields.items():
        for number in range(1, count + 1):
            seed += 1
            add_scan(
                store,
                simulate(recipe, Instrument(), shape=shape, seed=seed).scan,
                f"{sample}/map{number}.ctf",
            )
    return store


def large_store(folder, scans=10_000, per_sample=5, shape=(40, 50)):
    """Records of many distinct fields whose arrays are links to those of a few simulated maps.

    Their landmarks are random.
    """
    store = simulated_store(folder, {"coil-00000": per_sample}, shape)
    first = read_contents(store).sample("coil-00000")
    rng, landmarks = np.random.default_rng(0), []
    for number in range(per_sample, scans):
        field, name = first.fields[number % per_sample], digest(number)
        place = Place(FOLDER, f"coil-{number // per_sample:05}/map{number % per_sample + 1}.ctf")
        source = msgspec.structs.replace(field.record.source, place=place)
        record = msgspec.structs.replace(
            field.record, id=name, export=name, rank=(name,), source=source, time=time.time()
        )
        landmarks.append((record, rng.integers(1 << 32, size=195).astype(LANDMARK)))
        labels = msgspec.structs.replace(field.labels, measurement=name)
        _clone(store.folder / "measurements", field.id, name, record)
        _clone(
            store.folder / "labellings",
            *(labelling_name(each, field.model) for each in (field.id, name)),
            labels,
        )
    remember_landmarks(store, landmarks)
    models = SampleModels(store)
    models.reader.catalog.refresh()  # the clones were not announced
    for record, _ in landmarks:  # a record for each scan and each sample, as the daemon writes them
        models.filer.record(Found(record.id, record.source.place))
    for sample in list(read_contents(store).samples.values())[1:]:
        record_action(store, UseModels({sample.id: first.method}, {}))
    return store


def _clone(parent, original, name, record):
    attributes = msgspec.json.decode((parent / original / GROUP_FILE).read_bytes())["attributes"]
    (parent / name).mkdir()
    for array in attributes["arrays"]:
        (parent / name / array).symlink_to(f"../{original}/{array}")
    del attributes["crc32"]
    write_attributes(parent / name, attributes | {"record": record})


def other_labeler(folder, name="shifted"):
    """The starter with its class names moved round, so that it gives other fractions."""
    shutil.copytree(STARTER_DIR, folder)
    manifest = msgspec.json.decode((folder / MANIFEST_FILE).read_bytes())
    classes = manifest["spec"]["classes"]
    manifest["name"], manifest["spec"]["classes"] = name, classes[1:] + classes[:1]
    (folder / MANIFEST_FILE).write_bytes(msgspec.json.encode(manifest))
    return load_bundle(folder)


def correct_grain(store, field, row, column, constituent):
    return correct_places(store, field, Name(int(constituent)), [(row, column)])[0]


def on_each_write(callback):
    """Call back before anything on disk is made, renamed or removed. Returns a function that ends this."""
    state = {"watching": True}

    def hook(event, arguments):
        writes = event in ("os.rename", "os.mkdir", "os.remove", "os.rmdir") or (
            event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        )
        if writes and state["watching"]:
            state["watching"] = False
            callback()
            state["watching"] = True

    sys.addaudithook(hook)
    return lambda: state.update(watching=False)
