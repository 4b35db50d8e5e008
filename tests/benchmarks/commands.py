"""Time and memory of whole `derive` processes, beside a process that only imports sympy.

python tests/benchmarks/commands.py [--repeat N] [PATH ...]     # from the checkout's root

Each PATH is also given to `derive check`. A row has the best wall time of N runs, that run's
processor time and peak resident memory, and its wall time as a multiple of the peer's.
"""

import argparse
import os
import subprocess
import sys
import time

DERIVE = [sys.executable, "-m", "derive"]


def measure(command):
    """Wall seconds, processor seconds and megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{' '.join(command)} ended with {process.returncode}")
    unit = 1 if sys.platform == "darwin" else 1024
    return wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="*")
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed copy is compiled once
    listed = subprocess.run([*DERIVE, "list"], capture_output=True, text=True, check=True)
    models = [line.split()[0] for line in listed.stdout.splitlines()]
    # Each command with its goals, in seconds and megabytes.
    runs = [
        (["--help"], 0.2, 200),
        *((["show", model], 2, 200) for model in models),
        (["regen", "--check"], 60, None),
        *(
            (["check", path], *((60, None) if os.path.isdir(path) else (5, 300)))
            for path in options.paths
        ),
    ]
    peer = min(measure([sys.executable, "-c", "import sympy"]) for _ in range(options.repeat))[0]
    print(f"import sympy: {peer:.2f} s\n{'':48}{'wall':>7}{'cpu':>7}{'MB':>6}{'ratio':>7}  goal")
    for words, seconds, megabytes in runs:
        wall, cpu, memory = min(measure(DERIVE + words) for _ in range(options.repeat))
        met = wall <= seconds and memory <= (megabytes or memory)
        goal = (
            f"{seconds} s{f', {megabytes} MB' if megabytes else ''}: {'met' if met else 'MISSED'}"
        )
        name = " ".join(words)[-47:]
        print(f"{name:48}{wall:7.2f}{cpu:7.2f}{memory:6.0f}{wall / peer:7.1f}  {goal}", flush=True)


if __name__ == "__main__":
    main()
