"""The counts of the PRISMA boxes in particular cases."""

import pytest

from desktop_screener.core.decision_log import Stage, Verdict
from desktop_screener.core.rounds import RoundChoice
from desktop_screener.core.sources import SourceType
from desktop_screener.report.flow import IncludedCounts
from desktop_screener.report.scope import load_scope
from desktop_screener.services import annotations, decisions, exporting, imports, reviewers
from desktop_screener.services.importing import DecisionMode
from desktop_screener.services.search_log import SourceEdit, edit_source
from tests.helpers.commands import screen_until_stop
from tests.helpers.flow_projects import create_empty_project, get_row_ids, import_rows, load_flow
from tests.helpers.projects import add_file, create_reviewer_file, decide_abstracts, decide_in_bulk

SEARCH_ROWS = range(1, 101)
UPDATE_ROWS = range(201, 221)
INCLUDED_ROWS = [5, 10, 15, 20, 25]


@pytest.fixture
def project(tmp_path):
    """Yield a project without records."""
    with create_empty_project(tmp_path) as project:
        yield project


def decide_rows(project, rows, verdict):
    decide_abstracts(project, get_row_ids(project, rows), verdict)


def assess_rows(project, rows, verdict=Verdict.INCLUDE):
    reason = "No otters" if verdict is Verdict.EXCLUDE else ""
    decisions.decide(project, Stage.FULL_TEXT, get_row_ids(project, rows), verdict, reason)


def test_empty_project_has_zero_counts(project):
    flow = load_flow(project)
    assert (flow.identified_count, flow.screened_count, flow.is_stopped) == (0, 0, False)
    assert flow.other_methods is None


@pytest.mark.parametrize("mode", [DecisionMode.INCLUDE, DecisionMode.EXCLUDE])
@pytest.mark.parametrize("step", [1, -1], ids=["search first", "known first"])
def test_known_records_found_by_search_are_identified_once(project, mode, step):
    for rows, file_mode in [(SEARCH_ROWS, DecisionMode.IGNORE), (INCLUDED_ROWS, mode)][::step]:
        import_rows(project, rows, mode=file_mode)
    flow = load_flow(project)
    assert (flow.identified_count, flow.duplicate_count, flow.screened_count) == (100, 0, 5)
    assert flow.other_methods is None


def test_only_known_includes_outside_search_are_other_methods(project):
    import_rows(project, SEARCH_ROWS)
    import_rows(project, [5, 105, 110, 110], mode=DecisionMode.INCLUDE)
    import_rows(project, [111, 112, 113], mode=DecisionMode.EXCLUDE)
    flow = load_flow(project)
    assert flow.other_methods.sources_by_type == {SourceType.KNOWN: {"Known includes": 2}}
    assert (flow.other_methods.sought_count, flow.databases.sought_count) == (2, 1)
    assert (flow.identified_count, flow.duplicate_count, flow.excluded_count) == (102, 0, 0)


@pytest.mark.parametrize("mode", [DecisionMode.IGNORE, DecisionMode.IMPORT])
def test_own_export_changes_no_count(project, tmp_path, mode):
    import_rows(project, SEARCH_ROWS)
    decide_rows(project, INCLUDED_ROWS, Verdict.INCLUDE)
    expected_flow = load_flow(project)
    exporting.export_records(project, tmp_path / "all.ris")
    add_file(project, tmp_path / "all.ris", mode)
    assert load_flow(project) == expected_flow


def test_records_left_only_in_export_are_counted_once(project):
    search_id = import_rows(project, SEARCH_ROWS)
    import_rows(project, range(1, 11), "Export", SourceType.EXPORT)
    decide_rows(project, [1, 2], Verdict.EXCLUDE)
    imports.remove_import(project, search_id)
    column = load_flow(project).other_methods
    assert (column.counts_by_source, column.excluded_count, column.unread_count) == ({"Export": 10}, 2, 8)


def test_databases_and_registers_are_counted_apart(project):
    import_id = import_rows(project, SEARCH_ROWS, "MEDLINE")
    import_rows(project, range(99, 104), "ICTRP", SourceType.REGISTER)
    edit_source(project, [import_id], SourceEdit(prior_duplicate_count=30))
    column = load_flow(project).databases
    assert column.sources_by_type == {
        SourceType.DATABASE: {"MEDLINE": 130},
        SourceType.REGISTER: {"ICTRP": 5},
    }
    assert (column.duplicate_count, column.prior_duplicate_count, column.unread_count) == (32, 30, 103)


@pytest.mark.parametrize("step", [1, -1], ids=["database first", "citations first"])
def test_record_found_in_both_columns_counts_under_databases(project, step):
    for rows, source_type in [(SEARCH_ROWS, SourceType.DATABASE), ([5, 105, 106], SourceType.CITATIONS)][
        ::step
    ]:
        import_rows(project, rows, source_type=source_type)
    decide_rows(project, [5, 105], Verdict.INCLUDE)
    decide_rows(project, [106], Verdict.EXCLUDE)
    flow = load_flow(project)
    assert (flow.databases.duplicate_count, flow.databases.sought_count) == (0, 1)
    other = flow.other_methods
    assert (other.identified_count, other.duplicate_count, other.excluded_count) == (3, 1, 1)
    assert other.sought_count == 1


def test_unread_records_count_as_automation_only_in_stopped_round(project):
    import_rows(project, SEARCH_ROWS)
    screen_until_stop(project)
    unread_count = project.state.status.unread_count
    assert unread_count > 0
    assert load_flow(project).is_stopped
    import_rows(project, UPDATE_ROWS, source_type=SourceType.CITATIONS)
    flow = load_flow(project)
    assert (flow.databases.automation_count, flow.databases.unscreened_count) == (unread_count, 0)
    assert (flow.other_methods.automation_count, flow.other_methods.unscreened_count) == (0, 20)
    assert not flow.is_stopped


def test_bulk_exclude_is_screened_only_if_another_reviewer_read_it(project):
    import_rows(project, SEARCH_ROWS)
    reviewer_path = create_reviewer_file(project, [1], Verdict.EXCLUDE)
    decide_in_bulk(project, [1, 2, 3])
    decide_in_bulk(project, [5, 10], Verdict.INCLUDE)
    reviewers.merge_reviewer(project, reviewer_path)
    flow = load_flow(project)
    assert flow.bulk_counts_by_reason == {"Conference abstract": 2}
    assert (flow.excluded_count, flow.sought_count, flow.bulk_sought_count) == (1, 2, 2)


@pytest.mark.parametrize("mode", [DecisionMode.IGNORE, DecisionMode.INCLUDE, DecisionMode.IMPORT])
@pytest.mark.parametrize("assessed_when", ["never", "before update", "after update"])
def test_previous_studies_survive_one_full_text_include(project, mode, assessed_when):
    import_rows(project, INCLUDED_ROWS, mode=mode)
    if mode is DecisionMode.IGNORE:
        decide_rows(project, INCLUDED_ROWS, Verdict.INCLUDE)
    if assessed_when == "before update":
        assess_rows(project, [5])
    update_id = import_rows(project, [5, *UPDATE_ROWS])
    if assessed_when == "after update":
        assess_rows(project, [5])
    decide_rows(project, [205], Verdict.INCLUDE)
    assess_rows(project, [205])
    flow = load_flow(project, update_id)
    assert (flow.previous.study_count, flow.included.study_count, flow.total.study_count) == (5, 1, 6)
    assert (flow.identified_count, flow.previously_screened_count, flow.duplicate_count) == (21, 1, 0)


@pytest.mark.parametrize("read_rows", [[], [5], [5, 10]])
def test_known_includes_imported_after_update_search_are_previous(project, read_rows):
    update_id = import_rows(project, range(1, 11))
    for row in read_rows:
        decide_rows(project, [row], Verdict.INCLUDE)
    import_rows(project, INCLUDED_ROWS, mode=DecisionMode.INCLUDE)
    flow = load_flow(project, update_id)
    assert (flow.previous.study_count, flow.identified_count, flow.previously_screened_count) == (5, 10, 2)
    assert flow.other_methods is None


def test_full_text_exclude_after_update_removes_one_previous_study(project):
    import_rows(project, SEARCH_ROWS)
    decide_rows(project, INCLUDED_ROWS, Verdict.INCLUDE)
    update_id = import_rows(project, UPDATE_ROWS)
    assess_rows(project, [5], Verdict.EXCLUDE)
    assert load_flow(project, update_id).previous.study_count == 4


def test_unfinished_full_text_stage_of_previous_version_is_awaiting(project):
    import_rows(project, SEARCH_ROWS)
    decide_rows(project, INCLUDED_ROWS, Verdict.INCLUDE)
    assess_rows(project, [5])
    assess_rows(project, [10], Verdict.EXCLUDE)
    flow = load_flow(project, import_rows(project, UPDATE_ROWS))
    assert (flow.previous.study_count, flow.previous_awaiting_count) == (1, 3)


def test_new_report_of_previous_study_is_no_new_study(project):
    import_rows(project, INCLUDED_ROWS, mode=DecisionMode.INCLUDE)
    update_id = import_rows(project, UPDATE_ROWS)
    decide_rows(project, [205], Verdict.INCLUDE)
    assess_rows(project, [205])
    annotations.group_as_study(project, get_row_ids(project, [5, 205]))
    flow = load_flow(project, update_id)
    assert flow.included == IncludedCounts(study_count=0, report_count=1)
    assert flow.total == IncludedCounts(study_count=5, report_count=6)


def test_update_identifies_only_its_own_records(project):
    import_rows(project, SEARCH_ROWS)
    decide_rows(project, [1, 2], Verdict.EXCLUDE)
    update_id = import_rows(project, range(201, 501))
    # Row 1 is reconsidered, and rows 3 and 5 were unread.
    decide_rows(project, [1, 5], Verdict.INCLUDE)
    decide_rows(project, [3, 201], Verdict.EXCLUDE)
    flow = load_flow(project, update_id)
    assert (flow.identified_count, flow.carried_over_count, flow.screened_count) == (300, 3, 4)
    assert (flow.previous.study_count, flow.sought_count, flow.unread_count) == (0, 2, 299)


def test_update_is_stopped_by_its_own_round_alone(project):
    import_rows(project, SEARCH_ROWS)
    update_id = import_rows(project, [5, 201, 205], round_choice=RoundChoice.NEW)
    decide_rows(project, [5, 201, 205], Verdict.EXCLUDE)
    assert [status.round.id for status in load_scope(project, update_id).rounds] == [2]
    assert load_flow(project, update_id).is_stopped
    assert not load_flow(project).is_stopped
