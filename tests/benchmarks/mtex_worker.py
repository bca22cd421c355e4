"""Runs in MTEX's own environment: analyses each path on standard input, and prints a line of JSON."""

import contextlib
import json
import resource
import sys
import time

import mtex
import numpy as np


def analyse(path):
    ebsd = mtex.loadEBSD(path)
    loaded = time.perf_counter()
    grains = mtex.calcGrains(ebsd, angle=5 * mtex.degree, alpha=0)
    kam = mtex.KAM(ebsd, threshold=5 * mtex.degree)
    quality = next(ebsd.prop[name] for name in ("bc", "iq", "bandcontrast") if name in ebsd.prop)
    features = [ebsd.grainMean(values, grains) for values in (kam, quality)]
    features += [grains.GOS, grains.aspectRatio(), grains.hull().area, grains.neighbors()]
    return loaded, np.degrees(np.nanmean(kam))


for line in sys.stdin:
    started = time.perf_counter()
    with contextlib.redirect_stdout(sys.stderr):
        loaded, mean_kam_deg = analyse(line.rstrip("\n"))
    seconds = time.perf_counter() - started
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    result = {
        "seconds": seconds,
        "load": loaded - started,
        "mean_kam_deg": float(mean_kam_deg),
        "peak_mb": peak_mb,
    }
    print(json.dumps(result), flush=True)
