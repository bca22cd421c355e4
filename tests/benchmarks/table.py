"""What `make bench` runs: every timing, as one Markdown table. Name modules to run only those."""

import importlib
import sys

MODULES = (
    "against_mtex",
    "start_up",
    "daemon_speed",
    "dashboard_speed",
    "outputs_speed",
    "teaching_speed",
    "relatives",
    "ms_speed",
    "ms_map_speed",
    "runners",
    "trainer_speed",
)

if __name__ == "__main__":
    print("| What | Measured | Target |\n| --- | --- | --- |")
    for name in sys.argv[1:] or MODULES:
        for row in importlib.import_module(f"tests.benchmarks.{name}").rows():
            print("|", " | ".join(row), "|", flush=True)
