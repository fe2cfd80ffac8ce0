"""Editing questions in the `QuestionsDialog`."""

from desktop_screener.core.questionnaire import Question
from desktop_screener.gui.dialogs.questions_dialog import QuestionsDialog

SPECIES = Question(id=1, full_text=False, text="Species?", options=("Otter", "Mink"), excluding=("Mink",))
FOLLOW_UP = Question(id=2, full_text=False, text="Farmed?", after=(1, "Mink"))


def test_renamed_option_keeps_exclusion_and_condition(parent):
    dialog = QuestionsDialog(parent, [SPECIES, FOLLOW_UP], {}, full_text=False)
    dialog.options_field.setPlainText("Otter\nAmerican mink")
    species, follow_up = dialog.get_questions()
    assert species.excluding == ("American mink",)
    assert follow_up.after == (1, "American mink")


def test_removal_clears_dependent_condition(parent):
    dialog = QuestionsDialog(parent, [SPECIES, FOLLOW_UP], {}, full_text=False)
    dialog.remove_button.click()
    assert [(question.id, question.after) for question in dialog.get_questions()] == [(2, None)]


def test_removal_retires_answered_question(parent):
    dialog = QuestionsDialog(parent, [SPECIES], {SPECIES.id: 3}, full_text=False)
    dialog.remove_button.click()
    assert [question.retired for question in dialog.get_questions()] == [True]
