"""Helpers for the evaluation tests."""

DICHOTOMOUS_HEADER = "outcome,study,events_treatment,total_treatment,events_control,total_control"


def write_lines(path, *lines):
    """Write `lines` to `path` in UTF-8 and return `path`."""
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path
