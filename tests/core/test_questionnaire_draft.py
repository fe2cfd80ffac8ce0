"""Editing questions with a `QuestionnaireDraft`."""

from dataclasses import replace

import pytest

from desktop_screener.core.questionnaire import Question
from desktop_screener.core.questionnaire_draft import QuestionnaireDraft

SPECIES = Question(id=1, full_text=False, text="Species?", options=("Otter", "Mink"), excluding=("Mink",))
FOLLOW_UP = Question(id=2, full_text=False, text="Farmed?", after=(1, "Mink"))


@pytest.fixture
def draft():
    return QuestionnaireDraft([SPECIES, FOLLOW_UP], answered_ids=set())


def test_add_question_skips_id_of_stored_answers():
    draft = QuestionnaireDraft([SPECIES], answered_ids={7})
    draft.add_question(full_text=True)
    assert draft.questions[-1] == Question(id=8, full_text=True, text="")


def test_build_questions_omits_blank_question(draft):
    draft.add_question(full_text=False)
    assert draft.build_questions() == [SPECIES, FOLLOW_UP]


def test_remove_question_reactivates_retired_question():
    draft = QuestionnaireDraft([replace(SPECIES, retired=True)], answered_ids={SPECIES.id})
    draft.remove_question(0)
    assert draft.questions == [SPECIES]


def test_move_question_clears_condition_on_later_question(draft):
    draft.move_question(1, 0)
    assert draft.questions == [replace(FOLLOW_UP, after=None), SPECIES]


def test_update_question_does_not_treat_reordering_as_rename(draft):
    reordered = replace(SPECIES, options=("Mink", "Otter"))
    draft.update_question(0, reordered)
    assert draft.build_questions() == [reordered, FOLLOW_UP]


def test_update_question_keeps_condition_while_option_is_retyped(draft):
    draft.update_question(0, replace(SPECIES, options=("Otter",)))
    draft.update_question(0, SPECIES)
    assert draft.build_questions() == [SPECIES, FOLLOW_UP]


def test_build_questions_clears_condition_on_other_stage(draft):
    draft.update_question(1, replace(FOLLOW_UP, full_text=True))
    assert draft.build_questions()[1].after is None
