"""Lets phasewatch start itself as a child process, wherever its script is installed."""

from phasewatch.cli.main import main

if __name__ == "__main__":
    main(prog_name="phasewatch")
