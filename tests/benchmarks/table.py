"""What `make bench` runs: the timings, as one Markdown table. Name modules to run only those.

trainer_speed takes as long as all the others together, so it runs only when it is named.
"""

import importlib
import sys

MODULES = (
    "against_mtex",
    "start_up",
    "daemon_speed",
    "outputs_speed",
    "teaching_speed",
    "dashboard_speed",
    "relatives",
    "ms_speed",
    "ms_map_speed",
    "runners",
)

if __name__ == "__main__":
    print("| What | Measured | Target |\n| --- | --- | --- |")
    for name in sys.argv[1:] or MODULES:
        for row in importlib.import_module(f"tests.benchmarks.{name}").rows():
            print("|", " | ".join(row), "|", flush=True)
