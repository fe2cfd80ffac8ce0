"""The rules that a decision must meet, and undo at each stage."""

from dataclasses import replace

import pytest

from desktop_screener.core.decision_log import Action, Stage, Verdict
from desktop_screener.core.errors import AnswerRequiredError, ScreenerError
from desktop_screener.core.questionnaire import Question
from desktop_screener.services import decisions, screening
from desktop_screener.services.annotations import set_answer
from desktop_screener.services.settings import save_questions
from tests.helpers.projects import decide_abstracts, get_verdicts

QUESTION = Question(
    id=1, full_text=False, text="Design?", options=("Trial", "Survey"), required=True, excluding=("Survey",)
)


@pytest.fixture(params=["decide_current", "one abstract", "two abstracts", "one full text", "two full texts"])
def entry_point(request):
    return request.param


@pytest.fixture
def stage(entry_point):
    return Stage.FULL_TEXT if "full text" in entry_point else Stage.ABSTRACT


@pytest.fixture
def decide_record_2(project, entry_point, stage):
    """Return a function that decides record 2, which has no answer to `QUESTION`, through `entry_point`.

    A decision on two records also covers record 1, whose answer allows an include.
    """
    save_questions(project, [replace(QUESTION, full_text=stage is Stage.FULL_TEXT)])
    set_answer(project, 1, QUESTION.id, ["Trial"])
    if entry_point == "decide_current":
        return lambda *arguments: screening.decide_current(project, 2, *arguments)
    record_ids = [1, 2] if entry_point.startswith("two") else [2]
    return lambda *arguments: decisions.decide(project, stage, record_ids, *arguments)


@pytest.mark.parametrize("verdict", [Verdict.INCLUDE, Verdict.MAYBE])
def test_decision_requires_answer(project, decide_record_2, stage, verdict):
    with pytest.raises(AnswerRequiredError, match="Design") as raised:
        decide_record_2(verdict)
    assert (raised.value.question_id, get_verdicts(project, stage)) == (QUESTION.id, {})


def test_include_is_rejected_with_excluding_answer(project, decide_record_2, stage):
    set_answer(project, 2, QUESTION.id, ["Survey"])
    with pytest.raises(ScreenerError, match="“Design: Survey” means"):
        decide_record_2(Verdict.INCLUDE)
    assert get_verdicts(project, stage) == {}


def test_include_is_accepted_with_complete_answers(project, decide_record_2, stage):
    set_answer(project, 2, QUESTION.id, ["Trial"])
    decide_record_2(Verdict.INCLUDE)
    assert get_verdicts(project, stage)[2] is Verdict.INCLUDE


def test_exclude_with_reason_requires_no_answer(project, decide_record_2, stage):
    decide_record_2(Verdict.EXCLUDE, " Wrong  outcome ")
    assert project.state.logs[stage].decisions[2].reason == "Wrong outcome"


def test_decide_takes_implied_reason_of_each_record(project):
    save_questions(project, [QUESTION])
    set_answer(project, 2, QUESTION.id, ["Survey"])
    decide_abstracts(project, [1], Verdict.EXCLUDE)
    step = decisions.decide(project, Stage.ABSTRACT, [1, 2], Verdict.EXCLUDE).value
    assert [decision.reason for decision in step.decisions] == ["", "Design: Survey"]


def test_decide_current_takes_implied_reason(project):
    save_questions(project, [QUESTION])
    set_answer(project, 2, QUESTION.id, ["Survey"])
    assert screening.decide_current(project, 2, Verdict.EXCLUDE).state.decisions[2].reason == "Design: Survey"


def test_decide_current_requires_answer_in_review_queue(project):
    decide_abstracts(project, [2], Verdict.MAYBE)
    save_questions(project, [QUESTION])
    screening.start_maybe_review(project)
    with pytest.raises(AnswerRequiredError):
        screening.decide_current(project, 2, Verdict.INCLUDE)
    assert project.state.review_queue.record_id == 2


@pytest.mark.parametrize(
    ("stage", "question"),
    [
        pytest.param(Stage.FULL_TEXT, QUESTION, id="other stage"),
        pytest.param(Stage.CONSENSUS, QUESTION, id="conflict resolution"),
        pytest.param(Stage.ABSTRACT, replace(QUESTION, retired=True), id="retired"),
        pytest.param(Stage.ABSTRACT, replace(QUESTION, required=False), id="optional"),
    ],
)
def test_decide_ignores_inapplicable_question(project, stage, question):
    save_questions(project, [question])
    decisions.decide(project, stage, [1], Verdict.INCLUDE)
    assert get_verdicts(project, stage) == {1: Verdict.INCLUDE}


@pytest.mark.parametrize("record_ids", [[2], [1, 2]])
def test_decide_requires_full_text_reason_unless_implied(project, record_ids):
    save_questions(project, [replace(QUESTION, full_text=True)])
    set_answer(project, 1, QUESTION.id, ["Survey"])
    with pytest.raises(ScreenerError, match="reason for excluding the full text of record 2"):
        decisions.decide(project, Stage.FULL_TEXT, record_ids, Verdict.EXCLUDE, " ")
    assert get_verdicts(project, Stage.FULL_TEXT) == {}


@pytest.mark.parametrize(
    ("record_ids", "verdict", "reason", "message"),
    [
        ([1, 101], Verdict.INCLUDE, "", "no record with the id 101"),
        ([], Verdict.INCLUDE, "", "at least one record"),
        ([1], Verdict.INCLUDE, "Why", "Only an exclude takes a reason"),
        ([1], Verdict.NOT_RETRIEVED, "", "Only a full text"),
    ],
)
def test_decide_rejects_invalid_arguments(project, record_ids, verdict, reason, message):
    with pytest.raises(ScreenerError, match=message):
        decisions.decide(project, Stage.ABSTRACT, record_ids, verdict, reason)


@pytest.mark.parametrize("stage", Stage)
def test_apply_undo_redo_affects_only_its_stage(project, stage):
    for decided_stage in Stage:
        decisions.decide(project, decided_stage, [1, 2], Verdict.INCLUDE)
    decisions.apply_undo_redo(project, stage, Action.UNDO)
    assert [other for other in Stage if not get_verdicts(project, other)] == [stage]
    decisions.apply_undo_redo(project, stage, Action.REDO)
    assert list(get_verdicts(project, stage)) == [1, 2]


def test_apply_undo_redo_rejects_expected_step_that_is_not_latest(project):
    step = decide_abstracts(project, [1], Verdict.INCLUDE).value
    decide_abstracts(project, [2], Verdict.INCLUDE)
    with pytest.raises(ScreenerError, match="no longer the latest"):
        decisions.apply_undo_redo(project, Stage.ABSTRACT, Action.UNDO, step.number)


def test_summarize_decision_counts_only_changed_decisions(project):
    decide_abstracts(project, [1], Verdict.INCLUDE)
    decide_abstracts(project, [2], Verdict.EXCLUDE, "Same")
    decide_abstracts(project, [3], Verdict.EXCLUDE, "Other")
    summary = decisions.summarize_decision(
        project.state, Stage.ABSTRACT, range(1, 5), Verdict.EXCLUDE, "Same"
    )
    assert summary.replaced_counts == {Verdict.INCLUDE: 1, Verdict.EXCLUDE: 1}


@pytest.mark.parametrize(
    ("text", "expected"), [("2", "B"), ("02", "B"), ("0", ""), ("3", ""), (" 2  arms ", "2 arms")]
)
def test_resolve_reason_maps_only_bare_numbers(text, expected):
    assert decisions.resolve_reason(text, ["A", "B"]) == expected
