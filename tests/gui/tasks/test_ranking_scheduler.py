"""Tests of `RankingScheduler`."""

import weakref
from functools import partial

import pytest

from desktop_screener.core.decision_log import Verdict
from desktop_screener.gui.tasks.ranking_scheduler import RankingScheduler
from desktop_screener.ranking import feature_cache
from desktop_screener.ranking.ranker import Ranker
from desktop_screener.services import annotations, importing, screening
from desktop_screener.services.rankers import RankerFactory
from tests.helpers.concurrency import block_runner
from tests.helpers.projects import decide_abstracts
from tests.helpers.support import make_rows, write_ris


@pytest.fixture
def revisions(monkeypatch):
    """Return the list of the log revisions that have been ranked."""
    revisions = []
    rank = Ranker.rank

    def record_and_rank(ranker, request):
        revisions.append(request.revision)
        return rank(ranker, request)

    monkeypatch.setattr(Ranker, "rank", record_and_rank)
    return revisions


@pytest.fixture
def scheduler(session, revisions, wait_until):
    scheduler = RankingScheduler(session)
    wait_until(lambda: not (scheduler.is_busy or session.workers.is_busy))
    revisions.clear()
    yield scheduler
    scheduler.stop()


@pytest.fixture
def run_command(session, scheduler, wait_until):
    """Return a function that runs a command, and waits for the ranking that it causes."""

    def run_and_wait(command, **arguments):
        session.run_command(partial(command, **arguments))
        wait_until(lambda: not (scheduler.is_busy or session.workers.is_busy))

    return run_and_wait


def raise_memory_error(ranker, request):
    raise MemoryError


def test_scheduler_fills_empty_queue(session, scheduler):
    assert session.state.current.record_id in range(1, 101)


def test_decision_is_ranked_and_applied(session, run_command):
    run_command(decide_abstracts, record_ids=[1, 2, 3], verdict=Verdict.EXCLUDE)
    run_command(decide_abstracts, record_ids=[5, 10], verdict=Verdict.INCLUDE)
    run_command(screening.decide_current, record_id=session.state.current.record_id, verdict=Verdict.SKIP)
    assert session.state.current.record_id % 5 == 0


def test_ranking_keeps_current_record(session, run_command):
    expected_id = session.state.current.record_id
    run_command(decide_abstracts, record_ids=[expected_id % 100 + 1], verdict=Verdict.INCLUDE)
    assert session.state.current.record_id == expected_id


def test_decisions_during_ranking_coalesce(session, scheduler, revisions, wait_until, qtbot):
    with block_runner(session.workers.ranking):
        for record_id in (5, 10, 15):
            session.run_command(partial(decide_abstracts, record_ids=[record_id], verdict=Verdict.INCLUDE))
            wait_until(lambda: not session.is_saving)
            qtbot.wait(20)
    wait_until(lambda: not scheduler.is_busy)
    assert revisions == [3]


def test_note_causes_no_ranking(run_command, revisions):
    run_command(annotations.set_note, record_id=1, note="text")
    assert revisions == []


def test_imported_records_are_ranked(session, scheduler, run_command, wait_until_idle, tmp_path):
    run_command(decide_abstracts, record_ids=[5], verdict=Verdict.INCLUDE)
    source_path = write_ris(tmp_path / "more.ris", make_rows(1, first=101))
    run_command(importing.add_files, requests=[importing.ImportRequest(source_path)])
    rankings = []
    scheduler.query_model(Ranker.rank, rankings.append, owner=session, key="test")
    wait_until_idle()
    assert 101 in rankings[0].order


def test_repeated_failure_is_emitted_once_and_cleared_by_success(scheduler, run_command, failures):
    messages = []
    scheduler.error_changed.connect(messages.append)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Ranker, "rank", raise_memory_error)
        for record_id in (5, 10):
            run_command(decide_abstracts, record_ids=[record_id], verdict=Verdict.INCLUDE)
    run_command(decide_abstracts, record_ids=[15], verdict=Verdict.INCLUDE)
    assert messages == ["MemoryError", ""]
    assert failures == []


def test_failed_first_ranking_still_fills_queue(session, wait_until, wait_until_idle, monkeypatch):
    monkeypatch.setattr(Ranker, "rank", raise_memory_error)
    session.run_command(partial(decide_abstracts, record_ids=[5], verdict=Verdict.INCLUDE))
    wait_until_idle()
    scheduler = RankingScheduler(session)
    wait_until(lambda: session.state.current)
    assert scheduler.error_message == "MemoryError"


def test_stop_drops_pending_result(session, scheduler, wait_until_idle):
    results = []
    scheduler.query_model(lambda ranker, request: 1, results.append, owner=session, key="test")
    scheduler.stop()
    wait_until_idle()
    assert results == []


def test_scheduler_saves_features_after_ranking(session, run_command, monkeypatch):
    run_command(decide_abstracts, record_ids=[5], verdict=Verdict.INCLUDE)
    monkeypatch.delattr(feature_cache, "build_features")
    ranking = RankerFactory().create_ranker(session.state).rank(session.state.ranking_request)
    assert ranking.order[0] % 5 == 0


def test_stop_frees_features(session, scheduler, wait_until):
    references = []
    scheduler.query_model(
        lambda ranker, request: weakref.ref(ranker._get_learner(request.model).features),
        references.append,
        owner=scheduler,
        key="features",
    )
    wait_until(lambda: bool(references))
    assert references[0]() is not None
    scheduler.stop()
    wait_until(lambda: references[0]() is None)
