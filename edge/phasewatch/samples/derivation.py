"""From a store's records to its samples."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from phasewatch.samples.field import Field, Recount, field_of, set_other_steps_apart
from phasewatch.samples.image import image_of
from phasewatch.samples.journal import Journal
from phasewatch.samples.naming import UNASSIGNED
from phasewatch.samples.sample import Sample
from phasewatch.samples.versions import Versions, gather
from phasewatch.store.actions import Method
from phasewatch.store.catalog import Catalog
from phasewatch.store.records import ImageRecord, MapRecord


def derive(
    catalog: Catalog, journal: Journal, recount: Recount, fraction_error: Callable[[str], float | None]
) -> Iterator[Sample]:
    """In order of name."""
    maps: dict[str, list[Versions[MapRecord]]] = defaultdict(list)
    pictures: dict[str, list[Versions[ImageRecord]]] = defaultdict(list)
    for versions in gather(catalog.measurements, journal.filing):
        (maps if isinstance(versions.records[0], MapRecord) else pictures)[versions.sample].append(versions)
    rows = {name: row for name, row in journal.filing.rows.items() if name != UNASSIGNED}

    methods = {name: _method(name, maps[name], journal) for name in maps}
    fields, steps = {}, {}
    elsewhere: dict[str, list[Field]] = defaultdict(list)
    for name, method in methods.items():
        every = [field_of(versions, method, catalog.labellings, recount) for versions in maps[name]]
        fields[name], steps[name] = set_other_steps_apart(every)
        for field in fields[name]:
            for other in field.other_samples:
                elsewhere[other].append(field)

    cnns = {name: journal.cnns.get(name, pictures[name][0].records[0].cnn) for name in pictures}
    images = {
        name: [image_of(versions, cnn, rows.get(name), catalog.labellings) for versions in pictures[name]]
        for name, cnn in cnns.items()
    }
    measured_specimens = sum(
        rows[name].ms_sigma_measured_c is not None and any(image.counted for image in images[name])
        for name in images.keys() & rows.keys()
    )

    store_is_damaged = bool(catalog.damaged)
    for name in sorted({*fields, *images, *elsewhere}):
        method = methods.get(name)
        yield Sample(
            name=name,
            fields=fields.get(name, []),
            images=images.get(name, []),
            also_found=elsewhere.get(name, []),
            row=rows.get(name),
            method=method,
            cnn=cnns.get(name),
            step_um=steps.get(name),
            fraction_error=fraction_error(method.model) if method else None,
            measured_specimens=measured_specimens,
            store_is_damaged=store_is_damaged,
        )


def _method(name: str, fields: list[Versions[MapRecord]], journal: Journal) -> Method | None:
    if name == UNASSIGNED:
        return None
    first = fields[0].records[0]
    return journal.methods.get(name) or Method(first.model, first.settings)
