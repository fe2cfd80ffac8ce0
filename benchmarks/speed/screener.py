"""Measuring Desktop Screener's window, in its own process. Arguments: import|review DIRECTORY."""

import json
import os
import sys
import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from benchmarks.speed import plan, processes
from benchmarks.speed.plan import StallLimit
from benchmarks.speed.probe import run_script
from desktop_screener.core.decision_log import Stage, Verdict
from desktop_screener.services import decisions, screening
from desktop_screener.services.state import Change, CommandResult

# The number of untimed decisions between two rankings.
_UNTIMED_BATCH_SIZE = 100
# For measurements of CPU time, to which every tick of the probe adds.
_CPU_TICK_INTERVAL_MS = 50
_KEYS = {Verdict.INCLUDE: "i", Verdict.EXCLUDE: "e"}


class WindowReviewer:
    """Performs `plan.measure_review` in the window. A record's id is its index in `labels` plus 1."""

    def __init__(self, probe, directory):
        self._probe = probe
        self._directory = directory
        self.labels = json.loads((directory / "labels.json").read_text())

    def get_cpu_seconds(self):
        """Return the CPU time of all threads of this process."""
        return time.process_time()

    def measure_import(self):
        """Create the project, and return the CPU and clock seconds until its first ranking is applied."""
        # The launch measurement must not load more than the application does.
        from desktop_screener.services.importing import ImportRequest

        probe = self._probe
        window = probe.window
        # Start-up is excluded for both programs, and the window's includes preloading libraries.
        with probe.measure_phase("Loading libraries behind the welcome page"):
            probe.wait_seconds(1)
            probe.wait_until(lambda: not window.workers.is_busy)
        start_cpu = self.get_cpu_seconds()
        start_time = time.monotonic()
        metrics = {}

        def check_after_ranking():
            window.workspace.ranking.query_model(
                lambda *_: None,
                lambda _: probe.session.run_command(_read_ranking, record_metrics),
                owner=window,
                key=check_after_ranking,
            )

        def record_metrics(ranking):
            if len(ranking.order):
                metrics["import_cpu"] = self.get_cpu_seconds() - start_cpu
                metrics["import_clock"] = time.monotonic() - start_time
            else:
                check_after_ranking()

        with probe.measure_phase("Importing", StallLimit.MODAL):
            requests = [ImportRequest(self._directory / "records.ris")]
            window.import_export.create_project(self._directory / "review.screen", "", requests)
            probe.wait_until(lambda: window.workspace)
        with probe.measure_phase("Building the first ranking"):
            probe.session.run_command(self._decide_seed_records)
            # Submitted after the ranking that the decisions request, which the ranking thread runs first.
            QTimer.singleShot(_CPU_TICK_INTERVAL_MS, check_after_ranking)
            probe.wait_until(lambda: metrics)
        # The feature cache is saved after the ranking has been applied.
        probe.wait_until_idle()
        return metrics

    def screen_until(self, decision_count):
        """Decide records in ranked order, untimed, until there are `decision_count` decisions."""
        probe = self._probe
        while (remaining_count := decision_count - probe.session.state.status.screened_count) > 0:
            probe.run_command(partial(self._decide_batch, size=min(remaining_count, _UNTIMED_BATCH_SIZE)))
            probe.wait_until_idle()
        probe.activate_window()

    def measure_key_presses(self, press_count):
        """Return the latency of each key press. The new ranking is applied before the next press."""
        probe = self._probe
        latencies = []
        with probe.measure_phase("Screening"):
            for _ in range(press_count):
                verdict = self._get_verdict(probe.session.state.current.record_id)
                latencies.append(probe.measure_key_press(_KEYS[verdict]))
                probe.wait_until_idle()
        return latencies

    def decide_and_rank(self):
        """Press one key and wait for the new ranking, without the CPU time of observing paints and stalls."""
        probe = self._probe
        probe.press_key(_KEYS[self._get_verdict(probe.session.state.current.record_id)])
        default_interval_ms, probe.tick_interval_ms = probe.tick_interval_ms, _CPU_TICK_INTERVAL_MS
        probe.wait_until_idle()
        probe.tick_interval_ms = default_interval_ms

    def measure_idle_cpu(self, seconds):
        """Return the CPU time used during `seconds` without input. Repeat a sample that ends in a backup."""
        monitor = self._probe.window.lifecycle.current.monitor
        while True:
            self._probe.wait_until(lambda: not monitor.is_backing_up)
            # The probe's timer would use CPU time.
            loop = QEventLoop()
            start_cpu = self.get_cpu_seconds()
            QTimer.singleShot(seconds * 1000, loop.quit)
            loop.exec()
            if not monitor.is_backing_up:
                return self.get_cpu_seconds() - start_cpu

    def _decide_seed_records(self, project):
        record_ids = [index + 1 for index in plan.get_seed_indexes(self.labels)]
        return _combine_results(
            [decisions.decide(project, Stage.ABSTRACT, [id_], self._get_verdict(id_)) for id_ in record_ids]
        )

    def _decide_batch(self, project, size):
        def decide_next():
            record_id = project.state.current.record_id
            return screening.decide_current(project, record_id, self._get_verdict(record_id))

        # A generator, because the window too keeps only the latest state.
        return _combine_results(decide_next() for _ in range(size))

    def _get_verdict(self, record_id):
        return Verdict.INCLUDE if self.labels[record_id - 1] else Verdict.EXCLUDE


def measure_import(directory, probe):
    """Return the times to the first ranking, with few ticks, because detecting stalls uses CPU time."""
    probe.tick_interval_ms = _CPU_TICK_INTERVAL_MS
    return {"metrics": WindowReviewer(probe, directory).measure_import()}


def measure_review(directory, probe):
    """Return the metrics of a review, and the indexes of its records in screening order."""
    reviewer = WindowReviewer(probe, directory)
    metrics = dict(plan.measure_review(reviewer, reviewer.labels))
    metrics["peak_memory"] = processes.get_peak_memory(os.getpid())
    screened_indexes = [record_id - 1 for record_id in probe.session.state.decisions]
    return {"metrics": metrics, "screened_indexes": screened_indexes}


def measure_launch(probe):
    """Return the time at which the first record was painted, and the peak memory until the first ranking."""
    with probe.measure_phase("Opening", StallLimit.FIRST_BUILD):
        paint_time = probe.wait_for_first_record()
    with probe.measure_phase("Screening while the ranking is rebuilt"):
        probe.activate_window()
        # The revision is negative while the ranking is the prefix that was saved in the project.
        while probe.run_command(_read_ranking).revision < 0:
            probe.measure_key_press(_KEYS[Verdict.EXCLUDE])
            probe.wait_seconds(0.25)
    return {"paint_time": paint_time, "peak_memory": processes.get_peak_memory(os.getpid())}


def _read_ranking(project):
    return project.create_result(project.screening.ranking)


def _combine_results(results):
    """Return one result for consecutive commands, so that the window refreshes and re-ranks once."""
    changes = Change.NONE
    for result in results:
        changes |= result.changes
    return CommandResult(state=result.state, changes=changes, value=None)


def main():
    """Run the measurement that the first argument names."""
    directory = Path(sys.argv[2])
    match sys.argv[1]:
        case "import":
            run_script([], partial(measure_import, directory))
        case "review":
            run_script([], partial(measure_review, directory))


if __name__ == "__main__":
    main()
