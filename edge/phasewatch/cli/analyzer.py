"""One file's line of `analyze`, with what the sample sheet adds to it and the files that it leaves."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from phasewatch.analysis import EbsdAnalysis, SemAnalysis, analyze_file
from phasewatch.cli.analyze_inputs import Input
from phasewatch.constituents.labeler import Labeler, starter_labeler
from phasewatch.errors import NotAScan, Refusal
from phasewatch.models.bundle import load_bundle
from phasewatch.settings import Settings
from phasewatch.text import plain_text

if TYPE_CHECKING:
    from phasewatch.sheet.row import SampleRow

Record = dict[str, Any]


class Analyzer:
    """The sheet, the CNN and the outputs are imported only when asked for: a bare run must start quickly."""

    def __init__(self, models: Sequence[Path], settings: Settings, sheet: Path | None) -> None:
        bundles = {bundle.manifest.kind: bundle for bundle in map(load_bundle, models)}
        if len(bundles) < len(models):
            raise Refusal("Give at most one labeler and one Ms^σ model.")
        self.labeler = Labeler(bundles["labeler"]) if "labeler" in bundles else starter_labeler()
        self._settings, self._cnn, self._sheet = settings, None, sheet
        if "ms_sigma" in bundles:
            from phasewatch.ms_sigma.cnn import DualModeCnn

            self._cnn = DualModeCnn(bundles["ms_sigma"])
        if sheet:
            from phasewatch.samples.naming import Namer
            from phasewatch.sheet.read import read_sheet
            from phasewatch.sheet.row import rows_by_sample

            rows = read_sheet(sheet)
            self._rows = rows_by_sample(rows)
            self._row_for_all = rows[0] if len(rows) == 1 and not self._rows else None
            self._namer = Namer(self._rows)

    def record(self, file: Input, out_stem: Path | None) -> Record | None:
        """None for a file that lay in a folder and is something other than a scan."""
        name = {"file": plain_text(str(file.path))}
        try:
            return name | self._analyze(file.path, out_stem)
        except Refusal as refusal:
            if isinstance(refusal, NotAScan) and not file.named:
                return None
            reason = str(refusal)
        except Exception as error:  # one file must not cost the user the rest
            reason = f"The file could not be analysed: {type(error).__name__}: {error}"
        return name | {"state": "refused", "reason": plain_text(reason)}

    def _analyze(self, path: Path, out_stem: Path | None) -> Record:
        if path.is_dir():
            raise Refusal("The folder holds no EBSD export or SEM image that can be listed.")
        row = self._row_of(path)
        analysis = analyze_file(path, self.labeler, self._settings, row.specimen.um_per_px if row else None)
        record = analysis.record()
        if row:
            record |= self._from_sheet(row, analysis, record["warnings"])
        elif self._sheet:
            record["warnings"].append("No name in the sample sheet matches this file's folder or name.")
        if out_stem:
            from phasewatch.reports.outputs import write_outputs

            record["outputs"] = [plain_text(str(each)) for each in write_outputs(analysis, out_stem)]
        return record

    def _row_of(self, path: Path) -> "SampleRow | None":
        if self._sheet is None:
            return None
        name = self._namer.sheet_name_in(list(path.absolute().parent.parts), path.name)
        return self._rows[name] if name else self._row_for_all

    def _from_sheet(
        self, row: "SampleRow", analysis: EbsdAnalysis | SemAnalysis, warnings: list[str]
    ) -> Record:
        from phasewatch.ms_sigma.running import running_estimate

        picture = analysis.micrograph if isinstance(analysis, SemAnalysis) else None
        if picture and picture.unusable_reason:
            return {"sample": row.sample or None}
        readings = [self._cnn.read(picture, row.specimen)] if picture and self._cnn else []
        estimate = running_estimate(row.specimen, readings, images=int(picture is not None))
        return {
            "sample": row.sample or None,
            "ms_sigma_c": estimate.ms_sigma_c,
            "ms": msgspec.to_builtins(estimate) | {"headline": estimate.headline},
            "warnings": [*warnings, *(estimate.warnings if picture or row.specimen.fault else ())],
        }
