"""Answering questions on the Screen page."""

from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from desktop_screener.core.decision_log import Verdict
from desktop_screener.core.questionnaire import Question, QuestionKind
from desktop_screener.gui.dialogs.questions_dialog import QuestionsDialog
from desktop_screener.services.project import Project
from desktop_screener.services.settings import save_questions
from tests.helpers.screening_page import decide_externally
from tests.helpers.support import read_csv, run_cli
from tests.helpers.window_driver import CONTROL

SPECIES = Question(id=1, full_text=False, text="Species?", options=("Otter", "Mink"), excluding=("Mink",))
COUNT = Question(
    id=2, full_text=False, text="How many?", kind=QuestionKind.NUMBER, required=True, after=(1, "Otter")
)


@pytest.fixture
def driver(launch_window, project_path):
    with Project.open(project_path) as project:
        save_questions(project, [SPECIES, COUNT])
    driver = launch_window(project_path)
    driver.activate_window()
    return driver


@pytest.fixture
def view(driver):
    return driver.page.side_panel.questionnaire_view


def select_species(driver, species):
    question_views = driver.page.side_panel.questionnaire_view.question_views
    driver.click(question_views[SPECIES.id].option_boxes[species])


def type_count(driver, text):
    select_species(driver, "Otter")
    driver.click(driver.page.side_panel.questionnaire_view.question_views[COUNT.id].text_field)
    driver.type_text(text)


def test_questions_from_dialog_appear_beside_record(launch_window, project_path):
    driver = launch_window(project_path)
    view = driver.page.side_panel.questionnaire_view
    assert not view.isVisible()
    driver.trigger_action(driver.window.app_actions.edit_questions)
    dialog = driver.wait_for_dialog(QuestionsDialog)
    driver.click(dialog.add_button)
    driver.qtbot.keyClicks(dialog.text_field, "Species?")
    driver.qtbot.keyClicks(dialog.options_field, "Otter\rMink")
    dialog.excluding_list.item(1).setCheckState(Qt.CheckState.Checked)
    driver.click(dialog.add_button)
    driver.qtbot.keyClicks(dialog.text_field, "How many?")
    driver.qtbot.keyClicks(dialog.answer_type_box, "N")
    dialog.condition_box.setCurrentIndex(1)
    driver.click(dialog.required_box)
    driver.click(dialog.accept_button)
    assert view.isVisible()
    assert view.questions == [SPECIES, COUNT]


def test_conditional_question_is_visible_only_after_its_answer(driver, view):
    assert not view.question_views[COUNT.id].isVisible()
    select_species(driver, "Otter")
    assert view.question_views[COUNT.id].isVisible()


def test_include_is_rejected_without_required_answer(driver):
    select_species(driver, "Otter")
    driver.press_key("i")
    assert "First answer the required question “How many?”" in driver.wait_for_dialog(QMessageBox).text()
    assert driver.status.screened_count == 0


def test_excluding_answer_becomes_reason(driver, view):
    select_species(driver, "Mink")
    assert view.exclusion_label.isVisible()
    driver.press_key("e")
    assert driver.page.last_step_label.text() == "Last: excluded (Species: Mink)"


def test_answers_are_exported_after_questions_change(driver, project_path, tmp_path):
    type_count(driver, "12")
    driver.press_key(Qt.Key.Key_Escape)
    driver.press_key("i")
    select_species(driver, "Mink")
    driver.press_key("e")
    question = Question(id=1, full_text=False, text="Species?", options=("Stoat",))
    driver.session.run_command(partial(save_questions, questions=[question]))
    driver.wait_until_idle()
    run_cli("export", project_path, tmp_path / "all.csv", "--decision", "all")
    rows = read_csv(tmp_path / "all.csv")
    assert {(row["decision"], row["Q1: Species?"], row["Q2: How many?"]) for row in rows} == {
        ("", "", ""),
        ("include", "Otter", "12"),
        ("exclude", "Mink", ""),
    }


def test_answer_field_keeps_focus_when_other_process_decides_record(driver, view):
    record_id = driver.current_id
    type_count(driver, "1")
    decide_externally(driver, record_id, Verdict.EXCLUDE)
    driver.wait_for_record()
    driver.type_text("23")
    assert view.question_views[COUNT.id].text_field.hasFocus()
    assert view.question_views[COUNT.id].text_field.text() == "123"
    assert list(driver.state.decisions) == [record_id]


def select_species_in_library(driver, species):
    """Answer for the Screen page's record on the Library page."""
    page = driver.open_page("Library")
    page.table.select_record(driver.current_id)
    page.tabs.setCurrentWidget(page.questionnaire_view)
    driver.wait_until_idle()
    driver.click(page.questionnaire_view.question_views[SPECIES.id].option_boxes[species])


def test_answer_from_library_appears_on_screen_page(driver, view):
    select_species_in_library(driver, "Mink")
    driver.open_page("Screen")
    assert view.question_views[SPECIES.id].option_boxes["Mink"].isChecked()
    assert view.exclusion_label.isVisible()


def test_answer_from_screen_page_appears_in_library(driver):
    select_species_in_library(driver, "Mink")
    driver.open_page("Screen")
    select_species(driver, "Otter")
    boxes = driver.open_page("Library").questionnaire_view.question_views[SPECIES.id].option_boxes
    assert [option for option, box in boxes.items() if box.isChecked()] == ["Otter"]


def test_autosave_keeps_typed_space(driver, view):
    type_count(driver, "1 2")
    assert view.question_views[COUNT.id].text_field.text() == "1 2"


def test_library_shortcut_decides_after_click_on_answer(driver):
    record_id = driver.current_id
    select_species_in_library(driver, "Mink")
    driver.press_key("e", CONTROL)
    assert driver.state.decisions[record_id].verdict is Verdict.EXCLUDE


def test_library_shortcut_does_not_decide_in_text_field(driver):
    select_species_in_library(driver, "Otter")
    driver.click(driver.page.questionnaire_view.question_views[COUNT.id].text_field)
    driver.press_key("m", CONTROL)
    assert not driver.state.decisions
