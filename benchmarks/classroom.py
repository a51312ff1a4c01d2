"""Simulated learners work through a lesson at once, on a real JupyterHub on loopback. Linux only.

    .venv/bin/pip install --constraint requirements.lock jupyterhub
    npm install --global configurable-http-proxy
    .venv/bin/python benchmarks/classroom.py

It fails if a cell does, or if a process is left behind. docs/measurements.md has the figures.
"""

import argparse
import asyncio
import os
import random
import shutil
import statistics
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil
from classroom_hub import Hub, Learner

from jazzlab import resources
from jazzlab.cli.course import copy_course
from jazzlab.native.machine import cpu_name
from jazzlab.settings import find_tool


class Meter:
    """Memory is the proportional set size: a page that several processes share is split between them."""

    def __init__(self, hub):
        self.hub, self.peaks, self.peak_of_class, self.loads = hub, Counter(), 0, []

    def sample(self):
        now = Counter()
        for process, learner in self.hub.processes().items():
            with suppress(psutil.Error):
                now[learner] += process.memory_full_info().pss / 2**20
        self.peaks |= now
        self.peak_of_class = max(self.peak_of_class, now.total())
        self.loads.append(os.getloadavg()[0])

    async def watch(self):
        while True:
            await asyncio.to_thread(self.sample)
            await asyncio.sleep(3)

    def processor_seconds(self):
        """Of the learners' processes, and of the children that those have waited for."""
        total = 0.0
        for process, learner in self.hub.processes().items():
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:4]) if learner else 0
        return total


async def work_through(learner, options, notebook):
    generator, times, failures = random.Random(learner.name), [], []
    await learner.open(f"notebooks/{options.lesson}", notebook.metadata.kernelspec.name)
    for number, cell in enumerate((cell for cell in notebook.cells if cell.cell_type == "code"), 1):
        await asyncio.sleep(generator.uniform(0, 2 * options.think))
        seconds, error = await learner.run(cell)
        times.append(seconds)
        if error and "raises-exception" not in cell.metadata.get("tags", ()):
            failures.append(f"{learner.name}, code cell {number}: {error[:200]}")
    return times, failures


def busy_seconds():
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


async def hold_class(hub, options):
    notebook = nbformat.read(resources.NOTEBOOKS / options.lesson, 4)
    learners = [Learner(hub, f"learner{number}") for number in range(options.learners)]
    for learner in learners:
        copy_course(resources.COURSE, hub.folder / learner.name)
    await hub.until("/hub/api/users", lambda _: True)
    meter, started = Meter(hub), time.monotonic()
    await asyncio.gather(*(learner.log_in() for learner in learners))
    logging_in, to_start = time.monotonic() - started, meter.processor_seconds()
    print(f"Every server was up after {logging_in:.0f} s", flush=True)

    watching, started, busy = asyncio.create_task(meter.watch()), time.monotonic(), busy_seconds()
    results = await asyncio.gather(*(work_through(learner, options, notebook) for learner in learners))
    watching.cancel()
    meter.sample()
    lasted, used = time.monotonic() - started, meter.processor_seconds() - to_start
    others = max(0, busy_seconds() - busy - used) / lasted
    await asyncio.gather(*(learner.leave() for learner in learners))
    _, left = psutil.wait_procs([each for each, learner in hub.processes().items() if learner], timeout=5)

    times = [seconds for own, _ in results for seconds in own]
    failures = [failure for _, own in results for failure in own]
    peaks, count = [meter.peaks[learner.name] for learner in learners], len(learners)
    report = {
        "Lesson": f"{options.lesson}, {count} learners, {options.think:g} s between cells, {lasted:.0f} s",
        "Machine": f"{cpu_name()}, {os.cpu_count()} CPUs, official tools: {bool(find_tool('easycrypt'))}",
        "Load": f"{statistics.mean(meter.loads):.1f} on average; other work kept {others:.1f} CPUs busy",
        "Peak memory per learner": f"median {statistics.median(peaks):.0f} MB, largest {max(peaks):.0f} MB",
        "Peak memory in all": f"{meter.peak_of_class:.0f} MB, hub and proxy {meter.peaks[None]:.0f} MB",
        "CPU per learner": f"{to_start / count:.1f} s to start, {used / count:.1f} s for the lesson",
        "Cell time": (
            f"median {statistics.median(times):.2f} s, "
            f"95th percentile {statistics.quantiles(times, n=20)[-1]:.2f} s, longest {max(times):.1f} s"
        ),
        "Failed cells": f"{len(failures)} of {len(times)}",
    }
    print(*(f"{name:<25}{text}" for name, text in report.items()), *failures, sep="\n")
    return failures, [process.name() for process in left]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--learners", type=int, default=20, choices=range(1, 201), metavar="1..200")
    parser.add_argument("--lesson", default="01-tour.ipynb", help="a file name in notebooks/")
    parser.add_argument("--think", type=float, default=10, help="mean seconds between cells")
    parser.add_argument("--minutes", type=float, default=20, help="gives up after this long")
    options = parser.parse_args()
    if not shutil.which("configurable-http-proxy"):
        parser.error("JupyterHub needs configurable-http-proxy on PATH")
    with tempfile.TemporaryDirectory() as folder:
        hub = Hub(Path(folder))
        try:
            failures, left = asyncio.run(asyncio.wait_for(hold_class(hub, options), 60 * options.minutes))
        finally:
            outlived = hub.stop()
    print(f"{'Processes left behind':<25}{', '.join(left or outlived) or 'none'}")
    raise SystemExit(1 if failures or left or outlived else 0)


if __name__ == "__main__":
    main()
