"""Deciding, undoing and ranking on the Screen page."""

import threading

import pytest
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLabel

from desktop_screener.core.decision_log import Verdict
from desktop_screener.gui.dialogs.settings_dialog import SettingsDialog
from desktop_screener.ranking.ranker import Ranker
from tests.helpers.screening_page import decide_externally, decide_records
from tests.helpers.support import run_cli, write_ris
from tests.helpers.window_driver import CONTROL, SHIFT, TIMEOUT_MS


class PaintListener(QObject):
    def __init__(self, widget, on_paint):
        super().__init__(widget)
        self._on_paint = on_paint
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self._on_paint()
        return False


@pytest.fixture
def driver(launch_window, project_path):
    return launch_window(project_path)


@pytest.fixture
def three_record_driver(launch_window, tmp_path):
    driver = launch_window()
    rows = [{"title": title} for title in ("Ant", "Bee", "Cat")]
    driver.start_project(write_ris(tmp_path / "three.ris", rows))
    driver.wait_for_record()
    return driver


def press_keys(driver, keys, modifier=Qt.KeyboardModifier.NoModifier):
    """Press `keys`, and return the id of the record on screen before and after each press."""
    record_ids = [driver.page.record_id]
    for key in keys:
        driver.press_key(key, modifier)
        record_ids.append(driver.page.record_id)
    return record_ids


def test_undo_reverts_all_steps_after_restart(driver, launch_window, project_path):
    record_ids = press_keys(driver, "iemsee")
    driver.close()
    driver = launch_window(project_path)
    assert press_keys(driver, "z" * 6, CONTROL) == record_ids[::-1]
    assert driver.status.screened_count == 0
    assert not driver.page.undo_button.isEnabled()


def test_redo_repeats_all_steps_after_restart(driver, launch_window, project_path):
    record_ids = press_keys(driver, "iemsee")
    press_keys(driver, "z" * 6, CONTROL)
    driver.close()
    driver = launch_window(project_path)
    assert press_keys(driver, "z" * 6, CONTROL | SHIFT) == record_ids
    panel = driver.page.recall_panel
    driver.click(panel.details_button)
    driver.wait_until(lambda: panel.details.counts_label.text() == "1 included · 1 maybe · 3 excluded")
    assert panel.skipped_button.text() == "Return to 1 skipped record"


def test_auto_repeated_key_decides_one_record(driver):
    driver.activate_window()
    for is_auto_repeat in [False] + [True] * 10:
        event = QKeyEvent(
            QEvent.Type.KeyPress, Qt.Key.Key_E, Qt.KeyboardModifier.NoModifier, "e", is_auto_repeat
        )
        QApplication.sendEvent(QApplication.focusWidget(), event)
        driver.wait_until_idle()
    assert driver.status.screened_count == 1


def test_button_click_decides_record(driver):
    record_id = driver.page.record_id
    driver.click(driver.page.decision_buttons[Verdict.MAYBE])
    assert driver.state.decisions[record_id].verdict is Verdict.MAYBE


def test_button_double_click_decides_one_record(driver):
    button = driver.page.decision_buttons[Verdict.EXCLUDE]
    driver.click(button)
    driver.qtbot.mouseDClick(button, Qt.MouseButton.LeftButton)
    driver.qtbot.mouseRelease(button, Qt.MouseButton.LeftButton)
    driver.wait_until_idle()
    assert driver.status.exclude_count == 1


def test_number_key_excludes_with_reason(driver):
    driver.press_key("4")
    assert driver.page.last_step_label.text() == "Last: excluded (Wrong outcome)"


def test_next_record_is_painted_before_estimate_is_updated(driver):
    page = driver.page
    driver.activate_window()
    driver.wait_for_ranking()
    first_id = page.record_id
    progress_texts = {}
    PaintListener(
        page.record_view.viewport(),
        lambda: progress_texts.setdefault(page.record_id, page.recall_panel.progress_label.text()),
    )
    driver.press_key("e")
    driver.wait_until(lambda: page.recall_panel.progress_label.text() == "1 of 100 read")
    assert page.record_id != first_id
    assert progress_texts[page.record_id] == "0 of 100 read"


def test_autosave_and_ranking_keep_scroll_position_and_selection(launch_window, tmp_path):
    rows = [{"title": f"Report {number}", "abstract": "Otters swim. " * 600} for number in range(3)]
    driver = launch_window()
    driver.start_project(write_ris(tmp_path / "long.ris", rows))
    driver.wait_for_record()
    view = driver.page.record_view
    view.find("swim")
    view.verticalScrollBar().setValue(200)
    driver.type_text("nnote")
    decide_records(driver, [driver.current_id % 3 + 1], Verdict.INCLUDE)
    driver.wait_for_ranking()
    assert driver.state.current.annotation.note == "note"
    assert view.verticalScrollBar().value() == 200
    assert view.get_selected_text() == "swim"


def test_external_decision_on_other_record_keeps_current_record(driver):
    record_id = driver.page.record_id
    decide_externally(driver, record_id % 100 + 1, Verdict.INCLUDE)
    driver.wait_for_ranking()
    assert driver.page.recall_panel.progress_label.text() == "1 of 100 read"
    assert driver.page.record_id == record_id


def test_skipped_button_shows_skipped_record_before_current_one(three_record_driver):
    driver = three_record_driver
    skipped_id, interrupted_id = press_keys(driver, "s")
    driver.wait_until(driver.page.recall_panel.skipped_button.isVisible)
    driver.click(driver.page.recall_panel.skipped_button)
    assert press_keys(driver, "s") == [skipped_id, interrupted_id]


def test_skipped_record_returns_after_last_unread_record(three_record_driver):
    record_ids = press_keys(three_record_driver, "sei")
    three_record_driver.wait_for_record()
    assert three_record_driver.page.record_id == record_ids[0]


def test_last_decision_shows_completion_message(three_record_driver):
    three_record_driver.type_text("eie")
    heading_label = three_record_driver.page.empty_view.heading_label
    assert heading_label.isVisible()
    assert heading_label.text() == "You have screened every record"


def test_decisions_during_ranking_coalesce_into_one_more_ranking(driver, monkeypatch):
    driver.wait_for_ranking()
    release = threading.Event()
    revisions = []
    threads = set()
    rank = Ranker.rank

    def rank_after_release(ranker, request):
        threads.add(threading.current_thread())
        revisions.append(request.revision)
        release.wait(TIMEOUT_MS / 1000)
        return rank(ranker, request)

    monkeypatch.setattr(Ranker, "rank", rank_after_release)
    for key in "ieeee":
        driver.press_key(key)
        driver.wait_until(lambda: revisions)
    record_id = driver.page.record_id
    # The last ranking is submitted by a timer with a shorter interval than this wait.
    driver.qtbot.wait(20)
    release.set()
    driver.wait_for_ranking()
    assert revisions == [1, 5]
    assert threading.main_thread() not in threads
    assert driver.page.record_id == record_id


def test_ranking_failure_shows_warning_until_next_success(launch_window, ris_path, monkeypatch):
    def raise_memory_error(*_):
        raise MemoryError

    driver = launch_window()
    with monkeypatch.context() as patch:
        patch.setattr(Ranker, "rank", raise_memory_error)
        driver.start_project(ris_path, question="otters")
        driver.wait_for_record()
        driver.press_key("i")
        driver.wait_for_ranking()
        assert driver.page.ranking_warning.isVisible()
        assert "MemoryError" in driver.page.ranking_warning.message.text()
    driver.press_key("e")
    driver.wait_for_ranking()
    assert driver.status.screened_count == 2
    assert not driver.page.ranking_warning.isVisible()


def test_review_question_selects_first_record(launch_window, ris_path):
    driver = launch_window()
    driver.start_project(ris_path, question="otters in rivers")
    driver.wait_for_record()
    assert "Otter" in driver.page.record_view.toPlainText()


def test_include_in_library_starts_ranking(driver):
    driver.press_key("f", CONTROL)
    driver.type_text("HABITAT 35\r")
    driver.wait_until(lambda: not driver.page.is_loading)
    driver.press_key("i", CONTROL)
    driver.open_page("Screen")
    driver.wait_for_ranking()
    driver.press_key("s")
    assert list(driver.state.decisions) == [35]
    assert "Otter" in driver.page.record_view.toPlainText()


def test_explanation_is_shown_only_on_request(driver):
    decide_records(driver, [5, 10, 15], Verdict.INCLUDE)
    decide_records(driver, [1, 2, 3], Verdict.EXCLUDE)
    driver.wait_for_ranking()
    driver.press_key("s")
    assert not driver.page.explanation_label.isVisible()
    driver.trigger_action(driver.window.app_actions.explain_ranking)
    driver.wait_for_ranking()
    assert driver.page.explanation_label.isVisible()
    assert "otter" in driver.page.explanation_label.text()


def test_advice_follows_settings(driver, project_path):
    driver.type_text("ie")
    driver.press_key(",", CONTROL)
    dialog = driver.wait_for_dialog(SettingsDialog)
    driver.qtbot.keyClicks(dialog.rule_box, "S")
    driver.qtbot.keyClicks(dialog.model_box, "S")
    driver.qtbot.keyClick(dialog.lookback_box, Qt.Key.Key_Up)
    dialog.target_box.selectAll()
    driver.qtbot.keyClicks(dialog.target_box, "90\r")
    panel = driver.page.recall_panel
    driver.wait_until(lambda: "at least 90%" in panel.explanation_label.text())
    assert "title and abstract includes" in panel.explanation_label.text()
    driver.wait_for_ranking()
    assert not driver.page.ranking_warning.isVisible()
    assert "Rule: swift\nModel: swift\nLookback: 3" in run_cli("settings", project_path).stdout


def test_markup_is_displayed_as_plain_text(launch_window, tmp_path):
    title = "<img src=x> <table><tr><td>Cell"
    driver = launch_window()
    driver.start_project(write_ris(tmp_path / "markup.ris", [{"title": title}]), question="<h1>big")
    driver.wait_for_record()
    assert driver.page.record_view.toPlainText().startswith(title)
    assert {label.textFormat() for label in driver.page.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
