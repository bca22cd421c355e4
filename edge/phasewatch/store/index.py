"""The SQLite index. It only saves work: whatever it lacks is read again from records and exports."""

import logging
import os
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Literal
from zlib import crc32

from phasewatch.store.disk import share_like

Table = Literal["records", "corrected", "handled", "refused"]
"""Each maps a key to JSON: records' summaries, counts after corrections, and the exports already seen."""

log = logging.getLogger(__name__)


class Index:
    """Connects afresh for each call, so any thread may use it and the file may be deleted at any time."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self, table: Table) -> dict[str, bytes]:
        if not self.path.exists():
            return {}
        rows = self._run(table, f"SELECT CAST(key AS BLOB), value, crc32 FROM {table}")
        return {
            os.fsdecode(key): value
            for key, value, checksum in rows
            if isinstance(value, bytes) and crc32(key + value) == checksum
        }

    def write(self, table: Table, entries: Iterable[tuple[str, bytes]]) -> None:
        rows = [(os.fsencode(key), value, crc32(os.fsencode(key) + value)) for key, value in entries]
        if rows:
            self._run(table, f"INSERT OR REPLACE INTO {table} VALUES (?, ?, ?)", rows)

    def delete(self, table: Table, keys: Iterable[str]) -> None:
        rows = [(os.fsencode(key),) for key in keys]
        if rows:
            self._run(table, f"DELETE FROM {table} WHERE key = ?", rows)

    def _run(self, table: Table, statement: str, rows: Sequence[tuple[Any, ...]] = ()) -> list[Any]:
        try:
            if not self.path.exists():
                self.path.touch()
                share_like(self.path.parent, self.path)
            with closing(sqlite3.connect(self.path)) as connection, connection:
                if not rows:
                    return connection.execute(statement).fetchall()
                connection.execute(f"CREATE TABLE IF NOT EXISTS {table} (key PRIMARY KEY, value, crc32)")
                connection.executemany(statement, rows)
        except (OSError, sqlite3.OperationalError) as error:  # read-only, full, or no such table yet
            log.debug("The index was passed over: %s", error)
        except sqlite3.DatabaseError as error:
            log.warning("The index %s is damaged (%s) and is being rebuilt.", self.path, error)
            with suppress(OSError):
                self.path.unlink()
        return []
