"""The CPU time and memory of processes, from Linux's /proc."""

import os
import re
from pathlib import Path

# utime, stime, cutime and cstime, among the fields that `_read_stat_fields` returns.
_CPU_TIME_FIELDS = slice(11, 15)


def list_process_tree(pid):
    """Return `pid` and the ids of all its descendants."""
    pids = [pid]
    for path in Path(f"/proc/{pid}/task").glob("*/children"):
        for child_pid in _read_proc_file(path).split():
            pids += list_process_tree(int(child_pid))
    return pids


def has_exited(pid):
    """Return whether the process `pid` is a zombie or does not exist."""
    fields = _read_stat_fields(pid)
    return not fields or fields[0] == "Z"


def get_tree_cpu_seconds(pid):
    """Return the CPU time of `pid` and its descendants, including those that have exited."""
    tick_count = sum(
        int(value)
        for member_pid in list_process_tree(pid)
        for value in _read_stat_fields(member_pid)[_CPU_TIME_FIELDS]
    )
    return tick_count / os.sysconf("SC_CLK_TCK")


def get_peak_memory(pid):
    """Return the peak resident set size of `pid`, in bytes."""
    return _read_memory_field(pid, "status", "VmHWM")


def get_tree_memory(pid):
    """Return the current memory of `pid` and its descendants, in bytes. Shared pages count once."""
    return sum(_read_memory_field(member_pid, "smaps_rollup", "Pss") for member_pid in list_process_tree(pid))


def _read_stat_fields(pid):
    """Return the fields of /proc/PID/stat after the command name, which may contain spaces."""
    return _read_proc_file(Path(f"/proc/{pid}/stat")).rpartition(")")[2].split()


def _read_memory_field(pid, file_name, field_name):
    text = _read_proc_file(Path(f"/proc/{pid}/{file_name}"))
    match = re.search(rf"^{field_name}:\s+(\d+)", text, re.MULTILINE)
    return int(match[1]) * 1024 if match else 0


def _read_proc_file(path):
    try:
        return path.read_text()
    except FileNotFoundError, ProcessLookupError:
        return ""
