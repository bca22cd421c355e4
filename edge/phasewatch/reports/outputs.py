from phasewatch.reports.maps.analysis_files import write_outputs

__all__ = ["write_outputs"]
