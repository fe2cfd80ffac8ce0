"""The ranked queue, the stopping advice that it feeds, and the review queue."""

import pytest

from desktop_screener.core.decision_log import Action, SelectionMethod, Verdict
from desktop_screener.core.screening_state import Ranking
from desktop_screener.core.settings import Settings
from desktop_screener.services import duplicates, screening
from desktop_screener.services.importing import DecisionMode
from desktop_screener.services.project import Project
from desktop_screener.services.settings import save_settings
from desktop_screener.stopping.advice import AdviceKind
from tests.helpers.projects import add_file, decide_abstracts, decide_in_bulk, get_verdicts
from tests.helpers.support import DATA_DIRECTORY, make_rows, write_ris


def get_advice(project):
    return project.state.status.advice


def get_current_id(project):
    return project.state.current.record_id


def decide_displayed(project, verdict, reason=""):
    """Decide the current record, and return its id."""
    record_id = get_current_id(project)
    screening.decide_current(project, record_id, verdict, reason)
    return record_id


def screen_until(project, advice_kind, relevant_verdict=Verdict.INCLUDE):
    """Retrain and decide until the advice has `advice_kind`, and return the ids in the order read."""
    read_ids = []
    while get_advice(project).kind is not advice_kind:
        screening.rank_and_advance(project)
        record_id = get_current_id(project)
        verdict = relevant_verdict if record_id % 5 == 0 else Verdict.EXCLUDE
        screening.decide_current(project, record_id, verdict, advance=False)
        read_ids.append(record_id)
    return read_ids


def apply_order(project, record_ids):
    screening.apply_ranking(project, Ranking(0, record_ids), project.state.record_ids)


@pytest.mark.parametrize("relevant_verdict", [Verdict.INCLUDE, Verdict.MAYBE])
def test_advice_stops_early_with_all_includes_found(project, relevant_verdict):
    read_ids = screen_until(project, AdviceKind.STOP, relevant_verdict)
    assert len(read_ids) < 90
    assert sum(record_id % 5 == 0 for record_id in read_ids) == 20


def test_advice_ignores_manually_selected_records(project):
    decide_abstracts(project, [5, 10, 15, 20], Verdict.INCLUDE)
    decide_abstracts(project, [record_id for record_id in range(1, 101) if record_id % 5], Verdict.EXCLUDE)
    assert get_advice(project).kind is AdviceKind.NO_EVIDENCE
    assert get_advice(project).estimated_recall is None


def test_advice_has_no_evidence_without_includes(project):
    screening.fill_queue(project)
    for _ in range(99):
        decide_displayed(project, Verdict.EXCLUDE)
    assert get_advice(project).kind is AdviceKind.NO_EVIDENCE


def test_advice_waits_for_skipped_record(project):
    screening.fill_queue(project)
    skipped_id = decide_displayed(project, Verdict.SKIP)
    screen_until(project, AdviceKind.SKIPPED_PENDING)
    assert not get_advice(project).can_stop
    decide_abstracts(project, [skipped_id], Verdict.EXCLUDE)
    assert len(screen_until(project, AdviceKind.STOP)) < 5


def test_advice_follows_changed_decision_and_its_undo(project):
    last_id = screen_until(project, AdviceKind.STOP)[-1]
    advice_at_stop = get_advice(project)
    decide_abstracts(project, [last_id], Verdict.INCLUDE)
    assert not get_advice(project).can_stop
    screening.apply_undo_redo(project, Action.UNDO)
    assert get_advice(project) == advice_at_stop


def test_advice_is_withdrawn_by_new_records(project, tmp_path):
    screen_until(project, AdviceKind.STOP)
    add_file(project, write_ris(tmp_path / "update.ris", make_rows(10, first=101)))
    assert get_advice(project).kind is AdviceKind.NO_EVIDENCE
    assert get_advice(project).estimated_recall is None


def test_advice_is_kept_after_import_of_known_include(project):
    screen_until(project, AdviceKind.STOP)
    add_file(project, DATA_DIRECTORY / "everything.ris", DecisionMode.INCLUDE)
    assert get_advice(project).can_stop


def test_advice_is_withdrawn_by_higher_confidence(project):
    screen_until(project, AdviceKind.STOP)
    save_settings(project, Settings(confidence_percent=99))
    assert not get_advice(project).can_stop


@pytest.mark.parametrize("abstract", ["", "Мы изучали трещины в стали."], ids=["no abstract", "Russian"])
def test_rank_and_advance_prefers_likely_records_of_update(project, tmp_path, abstract):
    add_file(project, write_ris(tmp_path / "more.ris", make_rows(400, first=101)))
    decide_abstracts(project, range(5, 501, 5), Verdict.INCLUDE)
    decide_abstracts(project, [record_id for record_id in range(1, 501) if record_id % 5], Verdict.EXCLUDE)
    unlikely_rows = [{"title": f"{number}", "abstract": abstract} for number in range(80)]
    add_file(project, write_ris(tmp_path / "update.ris", make_rows(100, first=501) + unlikely_rows))
    screening.rank_and_advance(project)
    assert len({*project.screening.get_top_unseen_ids(20)} & {*range(505, 601, 5)}) >= 10


@pytest.mark.parametrize(
    "add_training_data",
    [
        lambda project: save_settings(project, Settings(question="Where do OTTERS live?")),
        lambda project: decide_abstracts(project, [35], Verdict.INCLUDE),
    ],
    ids=["question", "known include"],
)
def test_rank_and_advance_replaces_random_record_given_training_data(project, add_training_data):
    screening.rank_and_advance(project)
    assert project.queue.records[0].method is SelectionMethod.RANDOM
    add_training_data(project)
    screening.rank_and_advance(project)
    assert project.queue.records[0].method is SelectionMethod.RANKED
    assert get_current_id(project) % 5 == 0


def test_fill_queue_waits_for_first_ranking(project):
    save_settings(project, Settings(question="Otters"))
    assert screening.fill_queue(project).state.current is None
    apply_order(project, [7, 8])
    assert get_current_id(project) == 7


def test_apply_ranking_keeps_current_record(project):
    apply_order(project, [7, 8])
    apply_order(project, [9, 8])
    assert [decide_displayed(project, Verdict.EXCLUDE), get_current_id(project)] == [7, 9]


def test_apply_ranking_ignores_ranking_from_before_reload(project):
    record_ids = project.state.record_ids
    duplicates.merge_records(project, 1, 2)
    assert screening.apply_ranking(project, Ranking(0, [7]), record_ids).state.current is None


def test_queue_resumes_after_reopening(project):
    apply_order(project, [7, 8, 9])
    decide_displayed(project, Verdict.EXCLUDE)
    with Project.open(project.path) as reopened:
        assert [decide_displayed(reopened, Verdict.EXCLUDE), get_current_id(reopened)] == [8, 9]


@pytest.mark.parametrize(
    ("record_id", "expected"), [(7, SelectionMethod.RANKED), (8, SelectionMethod.MANUAL)]
)
def test_decide_current_logs_ranked_method_only_for_head_of_queue(project, record_id, expected):
    apply_order(project, [7, 8])
    screening.decide_current(project, record_id, Verdict.INCLUDE)
    assert project.state.decisions[record_id].method is expected


def test_decide_current_empties_queue_after_last_record(project):
    decide_abstracts(project, range(2, 101), Verdict.EXCLUDE)
    screening.fill_queue(project)
    assert decide_displayed(project, Verdict.EXCLUDE) == 1
    assert project.state.current is None


def test_apply_undo_redo_moves_between_records(project):
    apply_order(project, [7, 8])
    decide_displayed(project, Verdict.INCLUDE)
    assert screening.apply_undo_redo(project, Action.UNDO).state.current.record_id == 7
    assert screening.apply_undo_redo(project, Action.REDO).state.current.record_id == 8


def test_undo_after_import_reopens_record_as_manual(project, tmp_path):
    apply_order(project, [7, 8])
    decide_displayed(project, Verdict.INCLUDE)
    add_file(project, write_ris(tmp_path / "update.ris", make_rows(10, first=101)))
    screening.apply_undo_redo(project, Action.UNDO)
    assert project.queue.records[0] == (7, SelectionMethod.MANUAL)


def test_queue_skipped_records_precedes_current_record(project):
    apply_order(project, [7, 8, 9])
    decide_displayed(project, Verdict.SKIP)
    decide_displayed(project, Verdict.SKIP)
    screening.queue_skipped_records(project)
    assert [decide_displayed(project, Verdict.EXCLUDE) for _ in range(3)] == [7, 8, 9]


def test_start_sample_precedes_ranking(project):
    apply_order(project, range(1, 101))
    screening.start_sample(project, 3)
    read_ids = [decide_displayed(project, Verdict.EXCLUDE) for _ in range(4)]
    assert read_ids == [*project.screening.samples[1].record_ids, 1]
    assert project.state.status.sample.read_count == 3


@pytest.fixture
def maybe_review(project):
    """Return a project that reviews the maybes 1 to 3, with record 7 at the head of the ranked queue."""
    apply_order(project, [7, 8])
    decide_abstracts(project, [4], Verdict.INCLUDE)
    decide_in_bulk(project, [1, 2, 3], Verdict.MAYBE)
    screening.start_maybe_review(project)
    return project


def test_maybe_review_visits_maybes_then_returns_to_ranked_queue(maybe_review):
    assert [decide_displayed(maybe_review, Verdict.EXCLUDE) for _ in range(4)] == [1, 2, 3, 7]


def test_maybe_review_skip_keeps_decision(maybe_review):
    decide_displayed(maybe_review, Verdict.SKIP)
    assert (get_current_id(maybe_review), get_verdicts(maybe_review)[1]) == (2, Verdict.MAYBE)


@pytest.mark.parametrize("verdict", [Verdict.SKIP, Verdict.INCLUDE])
def test_maybe_review_undo_returns_to_previous_record(maybe_review, verdict):
    expected = get_verdicts(maybe_review)
    decide_displayed(maybe_review, verdict)
    screening.apply_undo_redo(maybe_review, Action.UNDO)
    assert (get_current_id(maybe_review), get_verdicts(maybe_review)) == (1, expected)


def test_maybe_review_redo_advances(maybe_review):
    decide_displayed(maybe_review, Verdict.INCLUDE)
    screening.apply_undo_redo(maybe_review, Action.UNDO)
    screening.apply_undo_redo(maybe_review, Action.REDO)
    assert get_current_id(maybe_review) == 2


def test_maybe_review_ends_on_undo_of_earlier_step(maybe_review):
    screening.apply_undo_redo(maybe_review, Action.UNDO)
    assert get_current_id(maybe_review) == 7


def test_maybe_review_omits_merged_record(maybe_review):
    duplicates.merge_records(maybe_review, 1, 2)
    assert maybe_review.state.review_queue.record_ids == (1, 3)


def test_leave_review_queue_returns_to_ranked_record(maybe_review):
    assert screening.leave_review_queue(maybe_review).state.current.record_id == 7


def test_start_second_look_queues_excludes_decided_once(project):
    decide_abstracts(project, [1, 2], Verdict.INCLUDE)
    decide_abstracts(project, [2, 3, 4, 5], Verdict.EXCLUDE)
    result = screening.start_second_look(project, [1, 2, 5, 6, 3, 4], 2)
    assert (result.value, result.state.review_queue.record_ids) == (2, (5, 3))


@pytest.mark.parametrize(("reason", "expected"), [("", "Old"), ("New", "New")])
def test_second_look_exclude_keeps_reason_unless_given(project, reason, expected):
    decide_abstracts(project, [1], Verdict.EXCLUDE, "Old")
    screening.start_second_look(project, [1], 1)
    decide_displayed(project, Verdict.EXCLUDE, reason)
    assert project.state.decisions[1].reason == expected
