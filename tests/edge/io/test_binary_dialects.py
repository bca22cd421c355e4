import fcntl
import struct
from dataclasses import replace

import h5py
import numpy as np
import pytest

from phasewatch.errors import NotAScan, Refusal, Unfinished
from phasewatch.io.read import read_scan
from tests.support.maps import assert_same_map, patchwork
from tests.support.vendor_files import edax_records, osc_bytes, write_edax_h5, written

SCAN = patchwork(21, 30)


@pytest.fixture
def pair(tmp_path):
    return tmp_path / "map.cpr", written(SCAN, tmp_path / "map.cpr")


@pytest.fixture
def h5oina(tmp_path):
    return written(SCAN, tmp_path / "map.h5oina")


def test_cpr_keys_in_any_case_and_further_fields(pair):
    cpr, crc = pair
    text = cpr.read_text().replace("xCells", "X CELLS ").replace("LaueGroup=11", "LaueGroup=")
    cpr.write_text(text.replace("Count=9", "Count=10\nField10=101") + "Notes=100 % ferrite\nand [more]\n")
    np.pad(np.fromfile(crc, np.uint8).reshape(-1, 25), ((0, 0), (0, 4)), constant_values=9).tofile(crc)
    assert_same_map(read_scan(cpr), SCAN)


def test_a_half_written_cpr_never_gives_another_result(pair):
    content = pair[0].read_bytes()
    for length in range(len(content)):
        pair[0].write_bytes(content[:length])
        try:
            read = read_scan(pair[0])
        except Unfinished:
            continue
        assert_same_map(read, SCAN)
        assert [(phase.laue, phase.space_group) for phase in read.phases] == [("m-3m", 229), ("m-3m", 225)]


def test_a_crc_of_another_map_is_refused(pair):
    pair[1].write_bytes(pair[1].read_bytes() * 2)
    with pytest.raises(Refusal, match="larger than the 30 x 21"):
        read_scan(pair[0])


def test_zero_records_as_a_converters_way_to_say_unindexed(pair):
    records = np.fromfile(pair[1], np.uint8).reshape(-1, 25)
    records[records[:, 0] == 0] = records[-1] = 0
    records.tofile(pair[1])
    assert not read_scan(pair[0]).partial
    records[-100:] = 0
    records.tofile(pair[1])
    assert read_scan(pair[0]).partial


def test_a_gap_in_the_middle_of_a_crc_being_copied(pair):
    content = bytearray(pair[1].read_bytes())
    content[4096:8192] = bytes(4096)
    pair[1].write_bytes(content)
    assert read_scan(pair[0]).partial


def test_placeholders_of_a_stopped_edax_scan(tmp_path):
    records = edax_records(SCAN)
    records[400:, :7] = [4 * np.pi] * 3 + [0, 0, 0, -1]
    (tmp_path / "map.osc").write_bytes(osc_bytes(SCAN, records=records))
    records[400:, 3:5] = -1111111
    write_edax_h5(SCAN, tmp_path / "map.oh5", records)
    for name in ("map.osc", "map.oh5"):
        read = read_scan(tmp_path / name)
        assert (read.partial, read.points) == (True, 400)


def test_h5oina_is_read_raw_and_compressed_and_without_patterns(h5oina):
    with h5py.File(h5oina, "a") as file:
        data = file["1/EBSD/Data"]
        for name in ("Euler", "Phase"):
            values = data.pop(name)[()].reshape(630, -1)
            data.create_dataset(name, data=values, compression="lzf")
            file[f"1/Data Processing/Data/{name}"] = values * 0 + 1
        data.create_dataset("Processed Patterns", (630, 10**5, 10**5), np.uint8, chunks=(1, 100, 100))
        del data["Error"]
    assert_same_map(read_scan(h5oina), SCAN)


def test_h5oina_with_a_band_contrast_of_zero_or_none(tmp_path):
    path = written(replace(SCAN, quality=None), tmp_path / "map.h5oina")
    assert not read_scan(path).quality.any()
    with h5py.File(path, "a") as file:
        del file["1/EBSD/Data/Band Contrast"]
    assert read_scan(path).quality is None


def test_a_dataset_that_is_declared_and_not_yet_written(h5oina):
    with h5py.File(h5oina, "a") as file:
        del file["1/EBSD/Data/Euler"]
        file.create_dataset("1/EBSD/Data/Euler", (630, 3), np.float32)
    with pytest.raises(Unfinished, match="Euler has not been written"):
        read_scan(h5oina)


def test_a_file_that_is_still_open_and_half_filled(h5oina):
    with h5py.File(h5oina, "a") as file:
        file["1/EBSD/Data/Euler"][300:] = 0
        file.flush()
        with pytest.raises(Unfinished, match="open for writing"):
            read_scan(h5oina)


def test_a_file_that_another_program_has_locked_for_writing_is_unfinished(h5oina):
    with h5oina.open("rb") as writer:
        fcntl.flock(writer, fcntl.LOCK_EX)
        with pytest.raises(Unfinished, match="open for writing"):
            read_scan(h5oina)
    assert_same_map(read_scan(h5oina), SCAN)


def test_a_half_written_heap_of_strings_does_not_hang(h5oina):
    content = h5oina.read_bytes()
    start, stop = content.index(b"Iron fcc") + 8, content.index(b"GCOL") + 4096
    h5oina.write_bytes(content[:start] + bytes(stop - start) + content[stop:])
    with pytest.raises(Unfinished, match="text in the HDF5 file is damaged"):
        read_scan(h5oina)


def test_a_ring_in_a_heaps_free_list_does_not_take_all_memory(h5oina):
    content = bytearray(h5oina.read_bytes())
    _, first_free, address = struct.unpack_from("<3Q", content, content.index(b"HEAP") + 8)
    struct.pack_into("<Q", content, address + first_free, first_free)
    h5oina.write_bytes(content)
    with pytest.raises(Unfinished, match="list of names"):
        read_scan(h5oina)


def test_several_slices_and_none(h5oina):
    with h5py.File(h5oina, "a") as file:
        file.copy("1", "2")
    with pytest.raises(Refusal, match="holds 2 scans"):
        read_scan(h5oina)
    with h5py.File(h5oina, "w") as file:
        file.create_group("1/EDS")
    with pytest.raises(NotAScan):
        read_scan(h5oina)


def test_data_in_other_files_is_not_followed(h5oina, tmp_path):
    np.ones(630, np.uint8).tofile(tmp_path / "other")
    with h5py.File(h5oina, "a") as file:
        del file["1/EBSD/Data/Phase"]
        file.create_dataset("1/EBSD/Data/Phase", (630,), np.uint8, external=[(tmp_path / "other", 0, 630)])
    with pytest.raises(Refusal, match="stored in another file"):
        read_scan(h5oina)
