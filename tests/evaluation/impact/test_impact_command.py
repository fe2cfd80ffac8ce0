"""The `impact` command, and MoD in the `evaluate` command."""

import pytest

from desktop_screener.core.decision_log import Stage, Verdict
from desktop_screener.services.decisions import decide
from desktop_screener.services.project import Project
from tests.helpers.commands import invoke_command, invoke_failing_command, invoke_json
from tests.helpers.evaluation import write_lines
from tests.helpers.support import make_rows

POOR_RUN_MOD = (1.5 + 1 + 0) / 3


@pytest.fixture
def studies_path(tmp_path):
    return write_lines(
        tmp_path / "studies.csv",
        "outcome,study,effect,se,pmid,title",
        "Pain,A,1,1,2; 9,",
        "Pain,B,-5,1,8,OTTER habitat survey 10.",
        "Sleep,B,2,1,,",
        "Mood,C,2,1,,Otter habitat survey 5",
    )


@pytest.fixture
def qrels_path(tmp_path):
    return write_lines(tmp_path / "qrels", *(f"T 0 {pmid} {int(pmid in (2, 8, 9))}" for pmid in range(1, 11)))


@pytest.fixture
def run_paths(tmp_path):
    rankings = {"poor": range(1, 11), "good": (8, 9, 2)}
    return [
        write_lines(tmp_path / name, *(f"T 0 {pmid} 0 0 x" for pmid in pmids))
        for name, pmids in rankings.items()
    ]


@pytest.fixture
def run_arguments(studies_path, qrels_path, run_paths):
    return ["impact", studies_path, "--qrels", qrels_path, "--run", run_paths[0], "--run", run_paths[1]]


@pytest.fixture
def poor_run(run_arguments):
    return invoke_json(*run_arguments)["screenings"][0]


def test_impact_misses_studies_after_default_cutoff(poor_run):
    assert poor_run["read"] == 3
    assert poor_run["outcomes"]["Pain"]["missed"] == ["B"]


def test_impact_counts_unlinked_study_as_found(poor_run):
    assert poor_run["unlinked"] == ["C"]
    assert poor_run["outcomes"]["Mood"]["missed"] == []


def test_impact_reports_change_in_effect(poor_run):
    outcome = poor_run["outcomes"]["Pain"]
    assert (outcome["mod"], outcome["direction"], outcome["same_sign"]) == (1.5, "overestimate", False)
    assert outcome["distance"] == pytest.approx(3 - 1.959964 / 2**0.5)


def test_impact_influence_is_zero_for_study_with_second_publication(poor_run):
    publications = poor_run["outcomes"]["Pain"]["publications"]
    assert {entry["pmid"]: entry["influence"] for entry in publications} == {"8": 3, "2": 0, "9": 0}


def test_impact_outcome_without_found_study_is_not_estimable(poor_run):
    outcome = poor_run["outcomes"]["Sleep"]
    assert (outcome["estimable"], outcome["mod"]) == (False, 1)


def test_impact_reports_means_for_each_run(run_arguments):
    poor, good = invoke_json(*run_arguments)["screenings"]
    assert poor["means"]["mod"] == pytest.approx(POOR_RUN_MOD)
    assert (good["means"]["mod"], good["ap"]) == (0, 1)


def test_impact_prints_mod_for_each_run(run_arguments):
    rows = [line.split() for line in invoke_command(*run_arguments).stdout.splitlines()]
    assert ["MoD@30%", "83.3%", "0.0%"] in rows


def test_impact_rejects_unknown_topic(run_arguments):
    assert "--topic: T" in invoke_failing_command(*run_arguments, "--topic", "U")


def test_evaluate_reports_mod_with_studies(studies_path, qrels_path, run_paths):
    runs = invoke_json("evaluate", *run_paths, qrels_path, "--studies", "T", studies_path)["runs"]
    assert [run["means"]["mod_30"] for run in runs] == pytest.approx([POOR_RUN_MOD, 0])


def test_impact_uses_last_screened_record_when_rule_never_stopped(studies_path, project_path):
    with Project.open(project_path) as project:
        for record_id in (1, 5, 2):
            decide(project, Stage.ABSTRACT, [record_id], Verdict.INCLUDE)
    [order] = invoke_json("impact", studies_path, "--project", project_path, "--at", "swift")["screenings"]
    assert order["read"] == 3
    assert [outcome["missed"] for outcome in order["outcomes"].values()] == [["B"], ["B"], []]


def test_impact_omits_average_precision_of_unfinished_screening(studies_path, project_path):
    with Project.open(project_path) as project:
        decide(project, Stage.ABSTRACT, [1], Verdict.INCLUDE)
    output = invoke_command("impact", studies_path, "--project", project_path).stdout
    assert "MoD@30%" in output
    assert "Average precision" not in output


def test_impact_cuts_simulation_at_stop_of_rule(tmp_path, studies_path):
    lines = [f"{row['title']},{int('Otter' in row['title'])}" for row in make_rows(60)]
    dataset_path = write_lines(tmp_path / "labeled.csv", "title,label_included", *lines)
    [order] = invoke_json("impact", studies_path, "--simulate", dataset_path, "--at", "swift")["screenings"]
    assert order["read"] == order["stops"]["swift"]
    assert order["means"]["mod"] == 0


def test_impact_rejects_review_without_linked_study(tmp_path, project_path):
    path = write_lines(tmp_path / "unlinked.csv", "study,effect,se", "A,1,1")
    assert "no study is linked" in invoke_failing_command("impact", path, "--project", project_path)
