"""Damages small exports at random. Any outcome but a valid map or a Refusal is a fault.

    python -m tests.benchmarks.fuzz_readers [SECONDS] [--bounds-check]

All readers run at once, each in its own process, so that a crash or a hang is caught too. Inputs that
cause a fault are kept, and their folder is named.
"""

import faulthandler
import logging
import multiprocessing
import os
import random
import re
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from tests.benchmarks.measuring import print_rows

READERS = {
    ".ctf": ["map.ctf"],
    ".ang": ["map.ang"],
    ".cpr + .crc": ["map.cpr"],
    ".osc": ["map.osc", "old.osc"],
    ".h5oina": ["map.h5oina", "full.h5oina"],
    "APEX": ["apex.edaxh5"],
    "SEM image": ["image.tif"],
    "EDAX HDF5": ["edax.oh5"],
    "Bruker HDF5": ["bruker.h5"],
    "grain file": ["grains.txt"],
    "Channel table": ["table.txt"],
}
NUMBERS = b"0 1 -1 2 255 256 20000 4294967296 1e30 -1e38 1e999 1e-40 nan inf 0.001 . - 1,5 x".split()
WORDS = [
    b"\0" * 4,
    b"\xff" * 4,
    b"\0\0\x80\x7f",
    b"\0\0\xc0\x7f",
    b"\xff\xff\x7f\x7f",
    b"\1\0\0\0",
    b"\t",
    b"\n",
]
HANG_CPU_S = 20
MEMORY_BYTES = 2 << 30


def mutate(content, rng):
    at = int(len(content) * rng.random() ** rng.choice([1, 3]))
    length, word = rng.choice([1, 2, 4, 8, 60, 500]), rng.choice(WORDS)
    match rng.randrange(9):
        case 0:
            return content[:at].ljust(rng.choice([0, len(content)]), b"\0")
        case 1:
            return content[:at] + content[at + length :]
        case 2:
            return content[: at + length] + content[at:]
        case 3:
            return content[:at] + rng.randbytes(length) + content[at + length :]
        case 4:
            return content[:at] + word + content[at + len(word) :]
        case 5:
            return (
                content[:at]
                + bytes(byte ^ 1 << rng.randrange(8) for byte in content[at : at + 1])
                + content[at + 1 :]
            )
        case 6:
            lines = content.split(b"\n")
            lines[rng.randrange(len(lines))] = rng.choice([b"", rng.choice(lines)])
            return b"\n".join(lines)
    return content[:at] + re.sub(
        rb"-?[\d.]+", rng.choice(NUMBERS), content[at:], count=rng.choice([1, 1, 1, 30])
    )


def seeds(names, folder):
    """Lists of (file, content), one for each valid scan."""
    from phasewatch.io.ebsd.ebsd_map import ABSENT
    from tests.support.maps import IRON, patchwork
    from tests.support.vendor_files import write_h5oina_with_everything, written

    square, sparse = patchwork(6, 7, grain=3), patchwork(6, 7, grain=3)
    sparse.phase[2:4, 1:5] = ABSENT
    scans = [square, sparse, replace(square, phase=square.phase.clip(0, 1), phases=IRON[:1]), patchwork(2, 3)]
    for name in names:
        if name == "image.tif":
            yield from image_seeds(folder / name)
            continue
        if name == "full.h5oina":
            write_h5oina_with_everything(patchwork(16, 18, grain=4), folder / name)
            yield [(folder / name, (folder / name).read_bytes())]
            continue
        hexagonal = (
            [] if name in ("map.cpr", "map.h5oina", "bruker.h5") else [patchwork(5, 6, hexagonal=True)]
        )
        for scan in scans + hexagonal:
            files = {folder / name, written(scan, folder / name)}
            yield [(path, path.read_bytes()) for path in sorted(files)]


def image_seeds(path):
    import tifffile

    from tests.support.micrographs import etched

    pixels, sidecar = etched()[:66, :70], path.with_suffix(".txt")
    texts = [
        "Date=2016-05-16\nTime=16:03:27\nHV=10e3\nPixelSizeX=2.5e-6\nPixelSizeY=5e-6\nStageX=1e-3\nStageY=2e-3\n",
        "$CM_DATE 2020/09/01\n$CM_MAG 95\n$$SM_MICRON_BAR 10\n$$SM_MICRON_MARKER 1um\n$CM_STAGE_POS 3 -2 1\n",
        "",
    ]
    tifffile.imwrite(path, pixels, imagej=True, resolution=(20, 10), metadata={"unit": "um"})
    for text in texts:
        yield [(sidecar, text.encode()), (path, path.read_bytes())]


def fuzz(names, folder, deadline, counts):
    from phasewatch.errors import Refusal
    from phasewatch.io.read import parts_of

    samples, known = list(seeds(names, folder)), set()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    logging.disable()  # tifffile logs what it finds wrong
    warnings.simplefilter("error")
    faulthandler.enable()
    while time.time() < deadline:
        counts[0] += 1
        rng = random.Random(counts[0])
        files = dict(rng.choice(samples))
        for path in rng.choices(list(files), k=rng.choice([1, 1, 2, 5])):
            files[path] = mutate(files[path], rng)
        for path, content in files.items():
            path.write_bytes(content)
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG_CPU_S)
        try:
            with parts_of(path) as parts:
                counts[1] += sum(map(is_read, parts)) > 0
        except Refusal as refusal:
            counts[2] += lacked_memory(refusal)
        except Exception as error:
            counts[2] += 1
            if (place := str(traceback.extract_tb(error.__traceback__)[-1])) not in known:
                known.add(place)
                print(keep(folder, counts), traceback.format_exc(-3), file=sys.stderr)


def lacked_memory(refusal):
    """No small file may fill the memory, not even on its way to being refused."""
    return (
        "memory" in str(refusal)
        and resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 > MEMORY_BYTES / 2
    )


def is_read(part):
    from phasewatch.errors import Refusal
    from phasewatch.io.ebsd.ebsd_map import EbsdMap
    from tests.support.maps import assert_valid

    try:
        versions = part.versions()
    except Refusal as refusal:
        assert not lacked_memory(refusal)
        return False
    for scan in versions:
        if isinstance(scan, EbsdMap):
            assert_valid(scan)
    return True


def keep(folder, counts):
    return shutil.copytree(folder, folder.with_name(f"fault-{folder.name}-{counts[0]}"))


def supervise(names, root, deadline):
    """Executions, maps read and faults."""
    context = multiprocessing.get_context("spawn")
    folder, counts = root / names[0].replace(".", "-"), context.Array("q", 3, lock=False)
    folder.mkdir()
    while time.time() < deadline:
        process = context.Process(target=fuzz, args=(names, folder, deadline, counts))
        process.start()
        process.join()
        if process.exitcode:
            counts[2] += 1
            print(keep(folder, counts), f"ended the process with {process.exitcode}", file=sys.stderr)
    return list(counts)


def rows(seconds=600):
    from phasewatch.io.read import read_scan

    root = Path(tempfile.mkdtemp(prefix="fuzz-"))
    for files in seeds(["map.ctf", "map.cpr"], root):  # Compiles the kernels once, for all processes.
        read_scan(files[0][0])
    deadline = time.time() + seconds
    with ThreadPoolExecutor(len(READERS)) as pool:
        results = list(pool.map(lambda names: supervise(names, root, deadline), READERS.values()))
    if not any(faults for *_, faults in results):
        shutil.rmtree(root)
    for reader, (runs, maps, faults) in zip(READERS, results, strict=True):
        yield (
            f"fuzzing {reader} for {seconds} s",
            f"{faults} faults in {runs:,} files, {maps:,} read",
            "0 faults",
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        if "--bounds-check" in sys.argv:
            os.environ.update(NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=cache)
        print_rows(rows(*(int(word) for word in sys.argv[1:] if word.isdigit())))
