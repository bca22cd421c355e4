"""A search for related maps, without a store."""

from types import SimpleNamespace

from phasewatch.grains.measurement import measure
from phasewatch.settings import Settings
from phasewatch.store.fingerprint import fingerprint
from phasewatch.store.relatives.landmarks import find_landmarks
from phasewatch.store.relatives.search import Relatives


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
    """Give "version", "shared points", "same area" or None, which must not depend on the maps' order."""
    found = set()
    for first, second in ((a, b), (b, a)):
        search = Search()
        search.add("first", first)
        (link,) = search.add("second", second) or [None]
        kind = link and ("shared points" if getattr(link, "same_acquisition", 0) else "same area")
        found.add("version" if link == "first" else kind)
    assert len(found) == 1, found
    return found.pop()
