"""The `evaluate` command."""

import gzip

import pytest

from tests.helpers.commands import invoke_command, invoke_failing_command, invoke_json
from tests.helpers.evaluation import write_lines
from tests.helpers.support import SHARED_DIRECTORY, read_csv, requires_shared_data


@pytest.fixture
def qrels_path(tmp_path):
    lines = [f"T 0 d{number} {int(number in (1, 4))}" for number in range(1, 11)]
    return write_lines(tmp_path / "qrels", *lines, "U 0 d1 0")


@pytest.fixture
def reversed_run_path(tmp_path):
    """Return a gzipped TREC run whose lines are in ascending order of score."""
    path = tmp_path / "mine.run.gz"
    text = "".join(f"T Q0 d{number} 0 {-number} x\n" for number in range(10, 0, -1))
    path.write_bytes(gzip.compress(text.encode()))
    return path


@pytest.fixture
def short_run_path(tmp_path):
    return write_lines(tmp_path / "short.run", "T 0 d1 1 0 x", "T 0 d1 2 0 x", "T 0 other 3 0 x")


def test_evaluate_sorts_trec_run_by_score(reversed_run_path, qrels_path):
    document = invoke_json("evaluate", reversed_run_path, qrels_path, "--recall", "50", "--share", "30")
    expected = {
        "ap": 0.75,
        "last_rel": 4,
        "wss_95": 0.55,
        "wss_100": 0.6,
        "tnr_95": 0.75,
        "np_95": 0.375,
        "tnr_50": 1,
        "recall_at_30": 0.5,
    }
    assert {key: document["topics"]["T"][key] for key in expected} == pytest.approx(expected)


def test_evaluate_clef_keeps_file_order(reversed_run_path, qrels_path):
    assert invoke_json("evaluate", reversed_run_path, qrels_path, "--clef")["topics"]["T"]["last_rel"] == 10


def test_evaluate_ranks_omitted_includes_last(short_run_path, qrels_path):
    scores = invoke_json("evaluate", short_run_path, qrels_path)["topics"]["T"]
    assert (scores["ap"], scores["last_rel"], scores["tnr_95"]) == (0.5, 11, 0)


@pytest.mark.parametrize("warning", ["does not rank: 9", "count as excludes: 1", "not in every file: U"])
def test_evaluate_warns_about_mismatch_with_qrels(short_run_path, qrels_path, warning):
    assert warning in invoke_command("evaluate", short_run_path, qrels_path).stderr


def test_evaluate_prints_one_column_per_run(short_run_path, reversed_run_path, qrels_path):
    result = invoke_command("evaluate", short_run_path, reversed_run_path, qrels_path)
    assert result.stdout.splitlines()[0].split() == ["Topic", "T", "short", "mine"]


def test_evaluate_clef_clamps_true_negatives_with_unjudged_records(tmp_path):
    run_path = write_lines(tmp_path / "mine.run", "T 0 x 1 0 x", "T 0 y 2 0 x", "T 0 a 3 0 x")
    qrels_path = write_lines(tmp_path / "qrels", "T 0 a 1", "T 0 b 1", "T 0 c 0")
    document = invoke_json("evaluate", run_path, qrels_path, "--clef", "--recall", "50")
    assert document["topics"]["T"]["snp_50"] == 0


def test_evaluate_keeps_unknown_suffixes_in_run_names(tmp_path, qrels_path):
    paths = [write_lines(tmp_path / name, "T 0 d1 1 0 x") for name in ("input.a", "input.b", "bm25.1.txt")]
    runs = invoke_json("evaluate", *paths, qrels_path)["runs"]
    assert [run["run"] for run in runs] == ["input.a", "input.b", "bm25.1"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"T 0 d1 1 1 x\nT 0 d2 second 1 x\n", "bad.run, line 2: the rank “second” is not a number"),
        (b"T 0 d1 1\n", "line 1: a line of a run has 6 values"),
        (b"V 0 d1 1 1 x\n", "none of its topics"),
        (gzip.compress(b"T 0 d1 1 1 x\n", mtime=0)[:-6], "damaged or cut short"),
        (b"", "the file is empty"),
    ],
)
def test_evaluate_rejects_invalid_run(tmp_path, qrels_path, content, message):
    (tmp_path / "bad.run").write_bytes(content)
    assert message in invoke_failing_command("evaluate", tmp_path / "bad.run", qrels_path)


@requires_shared_data
@pytest.mark.parametrize(
    ("expected_file", "level"), [("expected.csv", "abs"), ("expected_content.csv", "content")]
)
def test_evaluate_clef_matches_official_scores(expected_file, level):
    directory = SHARED_DIRECTORY / "clef"
    qrels_path = directory / f"intervention.{level}.qrels"
    document = invoke_json("evaluate", *directory.glob("*.run.gz"), qrels_path, "--clef")
    runs = {run["run"]: run["topics"] | {"ALL": run["means"]} for run in document["runs"]}
    for row in read_csv(directory / expected_file):
        actual = runs[row["run"]][row["topic"]][row["measure"]]
        assert actual == pytest.approx(float(row["value"]), abs=0.0005 + 1e-12), row
