"""A record's zarr.json. It is read directly, so that `status` does not need to import zarr."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

import msgspec

from phasewatch.errors import Damage

GROUP_FILE = "zarr.json"
Value = TypeVar("Value")


class _Group(msgspec.Struct):
    attributes: dict[str, msgspec.Raw]


def group_json(attributes: Mapping[str, Any]) -> bytes:
    return msgspec.json.encode({"zarr_format": 3, "node_type": "group", "attributes": attributes})


def write_attributes(folder: Path, attributes: Mapping[str, Any]) -> None:
    """Make the folder a zarr group, with a checksum for each attribute."""
    encoded = {name: msgspec.Raw(msgspec.json.encode(value)) for name, value in attributes.items()}
    checksums = {name: crc32(value) for name, value in encoded.items()}
    (folder / GROUP_FILE).write_bytes(group_json({**encoded, "crc32": checksums}))


def read_attribute(folder: Path, name: str, value_type: type[Value], default: Value | None = None) -> Value:
    """Read one attribute. Raises Damage, unless it was never written and there is a default."""
    try:
        attributes = msgspec.json.decode((folder / GROUP_FILE).read_bytes(), type=_Group).attributes
        checksums = msgspec.json.decode(attributes["crc32"], type=dict[str, int])
        if default is not None and name not in checksums and name not in attributes:
            return default
        if crc32(attributes[name]) != checksums[name]:
            raise Damage(folder, f"its attribute {name} is not as it was written")
        return msgspec.json.decode(attributes[name], type=value_type)
    except KeyError as error:
        raise Damage(folder, f"its attribute {error} is missing") from error
    except (OSError, ValueError) as error:
        raise Damage(folder, error) from error
