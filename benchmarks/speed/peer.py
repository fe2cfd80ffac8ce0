"""Measuring ASReview: its own server and default model, sent the requests that its web page sends."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from statistics import median
from urllib.parse import urlencode

from benchmarks.speed import plan, processes

_HOST = "127.0.0.1"
_MULTIPART_BOUNDARY = "speed-benchmark-boundary"
# With Python 3.14's default start method, forkserver, every training would import ASReview's libraries again.
_LAUNCH_SCRIPT = (
    "import multiprocessing, runpy; multiprocessing.set_start_method('fork'); "
    "runpy.run_module('asreview', run_name='__main__', alter_sys=True)"
)


class Server:
    """An ASReview LAB process on the loopback interface. Waiting past `deadline` raises `TimeoutError`."""

    def __init__(self, python_path, directory, deadline):
        self._deadline = deadline
        self._port = _find_free_port()
        self.peak_training_memory = 0
        environment = os.environ | {
            "ASREVIEW_PATH": str(directory / "asreview"),
            "ASREVIEW_LAB_TASK_MANAGER_ENDPOINT": f"{_HOST}:{_find_free_port()}",
        }
        options = f"--host {_HOST} --port {self._port} --port-retries 0 --no-browser --skip-update-check"
        self.process = subprocess.Popen(
            [python_path, "-I", "-c", _LAUNCH_SCRIPT, "lab", *options.split()],
            env=environment,
            # ASReview writes a cache to its working directory.
            cwd=directory,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )

    def close(self):
        """Kill the server's process group, which contains only the server and its workers."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def wait_until_listening(self):
        """Wait until the server accepts connections."""

        def is_listening():
            with socket.socket() as client:
                return client.connect_ex((_HOST, self._port)) == 0

        self._wait_until(is_listening, interval_seconds=0.02)

    def send_request(self, method, path, body=None, content_type="application/x-www-form-urlencoded", **form):
        """Send `body`, or else the fields in `form`, to `path` of the project API. Return the parsed JSON."""
        with closing(HTTPConnection(_HOST, self._port, timeout=self._check_deadline())) as connection:
            connection.request(
                method, f"/api/projects/{path}", body or urlencode(form), {"Content-Type": content_type}
            )
            response = connection.getresponse()
            if response.status >= 300:
                raise RuntimeError(f"ASReview returned {response.status} for {path}: {response.read()}")
            return json.load(response)

    @contextmanager
    def wait_for_training(self):
        """Run the block, and then wait for the training that it requested.

        Each training is a new process, so its end is detected without locking the project's database.
        """
        pid = self.process.pid
        existing_pids = set(processes.list_process_tree(pid))
        # Accumulated, because a process disappears from the tree once its parent has reaped it.
        new_pids = set()

        def has_trained():
            # Memory is sampled only here, so that sampling cannot delay a timed request.
            self.peak_training_memory = max(self.peak_training_memory, processes.get_tree_memory(pid))
            new_pids.update(set(processes.list_process_tree(pid)) - existing_pids)
            return any(map(processes.has_exited, new_pids))

        yield
        self._wait_until(has_trained, interval_seconds=0.1)

    def _wait_until(self, condition, interval_seconds):
        while not condition():
            self._check_deadline()
            if self.process.poll() is not None:
                raise RuntimeError(f"ASReview's server exited with status {self.process.returncode}.")
            time.sleep(interval_seconds)

    def _check_deadline(self):
        """Return the seconds until the deadline, or raise `TimeoutError` if it has passed."""
        remaining_seconds = self._deadline - time.monotonic()
        if remaining_seconds <= 0:
            raise TimeoutError
        return remaining_seconds


class PeerReviewer:
    """Performs `plan.measure_review` in ASReview, whose record ids are the indexes in `labels`."""

    def __init__(self, server, directory, labels, screened_indexes):
        self._server = server
        self._directory = directory
        self._labels = labels
        self._screened_indexes = screened_indexes
        self._decided_ids = set()
        self._current_id = None
        self.project_id = None

    def get_cpu_seconds(self):
        """Return the CPU time of the server and its workers."""
        return processes.get_tree_cpu_seconds(self._server.process.pid)

    def measure_import(self):
        """Create the project, and return the CPU and clock seconds until its first trained ranking."""
        part_header = f"--{_MULTIPART_BOUNDARY}\r\nContent-Disposition: form-data; name="
        prefix = f'{part_header}"mode"\r\n\r\noracle\r\n{part_header}"file"; filename="records.ris"\r\n\r\n'
        suffix = f"\r\n--{_MULTIPART_BOUNDARY}--"
        body = prefix.encode() + (self._directory / "records.ris").read_bytes() + suffix.encode()
        content_type = f"multipart/form-data; boundary={_MULTIPART_BOUNDARY}"
        start_cpu = self.get_cpu_seconds()
        start_time = time.monotonic()
        self.project_id = self._server.send_request("POST", "create", body, content_type)["id"]
        for record_id in plan.get_seed_indexes(self._labels):
            self._label_record(record_id)
        with self._server.wait_for_training():
            self._server.send_request("PUT", f"{self.project_id}/review", status="review", trigger_model=1)
        record = self._fetch_next_record()
        assert record["state"]["training_set"], "the first record does not come from a trained model"
        return {
            "import_cpu": self.get_cpu_seconds() - start_cpu,
            "import_clock": time.monotonic() - start_time,
        }

    def screen_until(self, decision_count):
        """Label records in Desktop Screener's order, so that both models have similar training sets."""
        unavailable_ids = self._decided_ids | {self._current_id}
        record_ids = [index for index in self._screened_indexes if index not in unavailable_ids]
        for record_id in record_ids[: decision_count - len(self._decided_ids)]:
            self._label_record(record_id)

    def measure_key_presses(self, press_count):
        """Return the seconds of each request pair that labels a record and fetches the next.

        Only the last requests a training, because no timed key press of Desktop Screener overlaps one.
        """
        latencies = []
        with self._server.wait_for_training():
            for press_number in range(1, press_count + 1):
                start_time = time.monotonic()
                self._label_record(self._current_id, retrain_model=1 if press_number == press_count else "")
                self._fetch_next_record()
                latencies.append(time.monotonic() - start_time)
        return latencies

    def decide_and_rank(self):
        """Label one record, fetch the next, and wait for the training."""
        self.measure_key_presses(1)

    def measure_idle_cpu(self, seconds):
        """Return the CPU time used during `seconds` without requests."""
        start_cpu = self.get_cpu_seconds()
        time.sleep(seconds)
        return self.get_cpu_seconds() - start_cpu

    def _label_record(self, record_id, **form):
        path = f"{self.project_id}/record/{record_id}"
        self._server.send_request("POST", path, record_id=record_id, label=self._labels[record_id], **form)
        self._decided_ids.add(record_id)

    def _fetch_next_record(self):
        record = self._server.send_request("GET", f"{self.project_id}/get_record")["result"]
        assert not record.get("error"), record["error"]
        self._current_id = record["record_id"]
        return record


def measure_asreview(python_path, directory, labels, screened_indexes, timeout_seconds):
    """Return the metrics that were measured within `timeout_seconds`."""
    metrics = {}
    deadline = time.monotonic() + timeout_seconds
    with suppress(TimeoutError):
        with closing(Server(python_path, directory, deadline)) as server:
            server.wait_until_listening()
            reviewer = PeerReviewer(server, directory, labels, screened_indexes)
            for key, value in plan.measure_review(reviewer, labels):
                metrics[key] = value
            server_memory = processes.get_peak_memory(server.process.pid)
            metrics["peak_memory"] = max(server.peak_training_memory, server_memory)
        launch_durations = []
        for _ in range(plan.LAUNCH_COUNT):
            start_time = time.monotonic()
            with closing(Server(python_path, directory, deadline)) as server:
                server.wait_until_listening()
                server.send_request("GET", f"{reviewer.project_id}/get_record")
                launch_durations.append(time.monotonic() - start_time)
        metrics["launch"] = median(launch_durations)
    return metrics


def _find_free_port():
    with socket.create_server((_HOST, 0)) as listener:
        return listener.getsockname()[1]
