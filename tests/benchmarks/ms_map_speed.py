"""The processor time that the retained austenite's Ms^σ adds to a full-size simulated TRIP map."""

import tempfile
import time
from pathlib import Path

from phasewatch.analysis import analyze_scan
from phasewatch.constituents.labeler import starter_labeler
from phasewatch.daemon.job_runner import JobRunner
from phasewatch.daemon.jobs import ReadScan
from phasewatch.daemon.listing import look_at
from phasewatch.io.read import parts_of
from phasewatch.samples.contents import read_contents
from phasewatch.samples.ms_figures import figures_of_map
from phasewatch.settings import Settings
from phasewatch.simulator.exports import write_scan
from phasewatch.simulator.recipe import Instrument, Recipe
from phasewatch.simulator.steel import simulate
from phasewatch.store.writing.store import WritableStore
from tests.benchmarks.measuring import FULL_SIZE, print_rows

RUNS = 4


def timed(work, *arguments):
    started_s = time.process_time()
    result = work(*arguments)
    return time.process_time() - started_s, result


def analyzed(path, labeler):
    with parts_of(path) as parts:
        return analyze_scan(parts[0].versions()[0], labeler, Settings(), None, time.perf_counter())


def one_run(folder, path, labeler):
    analysis_s, analysis = timed(analyzed, path, labeler)
    figure_s, figures = timed(figures_of_map, None, analysis)
    runner = JobRunner(WritableStore(folder))
    runner.labeler()
    job_s, _ = timed(runner.do, ReadScan(look_at(path.parents[1], path), quiet=True))
    store = runner.sample_models.store
    sample = read_contents(store).sample("trip")
    indexed_s, mapped = timed(lambda: sample.mapped_austenite)
    assert mapped.fields == figures.mapped.fields != ()
    store.index.path.unlink()
    sample = read_contents(store).sample("trip")
    stored_s, _ = timed(lambda: sample.mapped_austenite)
    return analysis_s, figure_s, job_s, indexed_s, stored_s


def rows():
    recipe = Recipe(fractions={"ferrite": 0.5, "bainite": 0.35, "austenite": 0.15})
    scan, labeler = simulate(recipe, Instrument(), FULL_SIZE, 0).scan, starter_labeler()
    with tempfile.TemporaryDirectory() as scratch:
        for suffix in (".ctf", ".cpr"):
            path = Path(scratch) / "exports/trip" / f"map{suffix}"
            path.parent.mkdir(parents=True, exist_ok=True)
            write_scan(scan, path)
            runs = [one_run(Path(scratch) / f"store{suffix}{run}", path, labeler) for run in range(RUNS)]
            analysis_s, figure_s, job_s, indexed_s, stored_s = map(min, zip(*runs, strict=True))
            # The daemon's job includes one summary from memory.
            added = {"analyze": (analysis_s, figure_s), "watch": (job_s - figure_s, figure_s + indexed_s)}
            for what, (whole_s, added_s) in added.items():
                result = f"{added_s:.3f} s on {whole_s:.2f} s, {added_s / whole_s:.1%}"
                yield f"Retained-austenite Ms^σ of a full-size {suffix}, in {what}", result, "under 10 %"
        yield (
            "The same from the store, after a correction or for a new load direction",
            f"{stored_s:.3f} s",
            "",
        )


if __name__ == "__main__":
    print_rows(rows())
