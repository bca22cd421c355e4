"""Maps that are related in each way, and a search among maps without a store."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
from scipy.spatial.transform import Rotation

from phasewatch.grains.measurement import measure
from phasewatch.settings import Settings
from phasewatch.store.fingerprint import fingerprint
from phasewatch.store.relatives.landmarks import find_landmarks
from phasewatch.store.relatives.search import Relatives


def cut(scan, *index):
    arrays = {name: getattr(scan, name) for name in ("euler_rad", "phase", "quality")}
    arrays = {name: np.ascontiguousarray(a[index]) for name, a in arrays.items() if a is not None}
    return replace(scan, **arrays, points=arrays["phase"].size, stated_points=arrays["phase"].size)


def cleaned(scan):
    fill = scan.phase == 0
    euler = np.where(fill[..., None], np.roll(scan.euler_rad, 1, axis=1), scan.euler_rad)
    return replace(scan, euler_rad=euler, phase=np.where(fill, np.roll(scan.phase, 1, axis=1), scan.phase))


def without_fcc(scan):
    return replace(scan, phase=np.where(scan.phase == 2, np.uint8(0), scan.phase))


def in_other_frames(scan):
    rotations = Rotation.from_euler("ZXZ", scan.euler_rad.reshape(-1, 3))
    equivalents = Rotation.create_group("O")[np.random.default_rng(0).integers(24, size=len(rotations))]
    turned = Rotation.from_euler("xz", [180, 90], degrees=True) * rotations * equivalents
    euler = turned.as_euler("ZXZ").astype(np.float32).reshape(scan.euler_rad.shape)
    return replace(scan, euler_rad=np.ascontiguousarray(euler))


def scanned_again(scan, seed=0, noise_deg=0.2, quality_noise=2):
    """The same area with new noise, much less of it than a real second scan has."""
    rng = np.random.default_rng([seed, 1])
    euler = np.abs(scan.euler_rad + rng.normal(0, np.radians(noise_deg), scan.euler_rad.shape))
    quality = scan.quality
    if quality is not None:
        quality = np.float32(np.rint(quality + rng.normal(0, quality_noise, quality.shape)))
    return replace(scan, euler_rad=np.float32(euler), quality=quality)


def another_field(scan, number):
    """A map of the same structure that is no relative: turned in the sample, and with new noise."""
    turned = replace(scan, euler_rad=scan.euler_rad.copy())
    turned.euler_rad[..., 0] = (turned.euler_rad[..., 0] + 0.29 * number) % (2 * np.pi)
    return scanned_again(turned, number, noise_deg=0.1) if number else scan


class Search:
    def __init__(self):
        self.scans = {}
        self.relatives = Relatives(self.scans.__getitem__)

    def add(self, name, scan, grain_map=None):
        """Give the map's links to those added before."""
        grain_map = measure(scan, Settings()).grains.grain_map if grain_map is None else grain_map
        landmarks, record = find_landmarks(scan, grain_map), stand_in(name, scan)
        equal = self.relatives.equal_to(record)
        links = [equal] if equal else self.relatives.find(scan, grain_map, landmarks.sought)
        self.scans[name] = scan
        self.relatives.add([(record, landmarks.kept)])
        return links


def stand_in(name, scan):
    """What the search needs of a MapRecord."""
    digest = fingerprint(scan).digest
    return SimpleNamespace(
        id=name, points_digest=digest, acquisition=scan.acquisition, step_um=scan.step_x_um
    )


def relation(a, b):
    """ "version", "shared points", "same area" or None. It must not depend on which map came first."""
    found = set()
    for first, second in ((a, b), (b, a)):
        search = Search()
        search.add("first", first)
        (link,) = search.add("second", second) or [None]
        kind = link and ("shared points" if getattr(link, "same_acquisition", 0) else "same area")
        found.add("version" if link == "first" else kind)
    assert len(found) == 1, found
    return found.pop()
