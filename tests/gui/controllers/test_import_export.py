"""Tests of importing and exporting in the window."""

from functools import partial
from zipfile import ZipFile

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from desktop_screener.core.records import Record
from desktop_screener.core.rounds import RoundChoice
from desktop_screener.core.sources import SourceType
from desktop_screener.gui.dialogs.base import Dialog
from desktop_screener.gui.dialogs.export_dialog import ExportDialog
from desktop_screener.gui.dialogs.import_dialogs import (
    ColumnMappingDialog,
    ImportDecisionsDialog,
    ImportOptionsDialog,
)
from desktop_screener.gui.dialogs.new_project_dialog import NewProjectDialog
from desktop_screener.gui.dialogs.progress_dialog import ProgressDialog
from desktop_screener.ranking import feature_cache
from desktop_screener.ranking.ranker import Ranker
from desktop_screener.services import duplicates, exporting, importing, imports
from desktop_screener.services.project import Project
from tests.helpers.commands import invoke_successfully
from tests.helpers.concurrency import poll_until_cancelled
from tests.helpers.support import DATA_DIRECTORY, make_rows, read_csv, write_ris
from tests.helpers.window_driver import CONTROL, SHIFT


@pytest.fixture
def stalled_import_driver(launch_window, project_path, tmp_path, monkeypatch):
    """Return a driver whose import has written records, and runs until it is cancelled."""
    write_files = importing.write_files

    def write_files_and_stall(project, requests, progress, round_choice):
        def stall_after_half(activity, fraction):
            if fraction > 0.5:
                poll_until_cancelled(progress)

        return write_files(project, requests, stall_after_half, round_choice)

    monkeypatch.setattr(importing, "write_files", write_files_and_stall)
    driver = launch_window(project_path)
    driver.wait_for_ranking()
    driver.drop_files(write_ris(tmp_path / "more.ris", make_rows(50, first=101)))
    driver.click(driver.wait_for_dialog(Dialog).accept_button, wait=False)
    dialog = driver.wait_for_dialog(ProgressDialog)
    driver.wait_until(lambda: dialog.progress_bar.value() == 50)
    return driver


def test_start_project_rejects_existing_name(launch_window, ris_path, project_path):
    driver = launch_window()
    driver.click(driver.window.welcome_page.new_button)
    driver.choose_file(ris_path)
    dialog = driver.wait_for_dialog(NewProjectDialog)
    driver.qtbot.keyClicks(dialog.name_field, project_path.stem)
    assert "already has" in dialog.error_label.text()
    assert not dialog.accept_button.isEnabled()
    driver.qtbot.keyClicks(dialog.name_field, " two\r")
    driver.wait_for_record()
    assert driver.window.windowTitle().startswith("review two")


def test_start_project_names_invalid_file_and_creates_nothing(launch_window, ris_path):
    driver = launch_window()
    project_path = driver.start_project(ris_path, DATA_DIRECTORY / "cases/pdf_renamed.ris")
    assert "pdf_renamed.ris: this is a PDF" in driver.wait_for_dialog(QMessageBox).text()
    assert not project_path.exists()


def test_start_project_asks_for_columns_then_decisions(launch_window, tmp_path):
    table_path = tmp_path / "table.csv"
    table_path.write_text("Name,Text,included\nAnts,Small,1\nBees,Striped,\n")
    driver = launch_window()
    driver.start_project(table_path)
    dialog = driver.wait_for_dialog(ColumnMappingDialog)
    driver.qtbot.keyClicks(dialog.column_boxes["title"], "Name")
    driver.qtbot.keyClicks(dialog.column_boxes["abstract"], "Text")
    driver.click(dialog.accept_button)
    driver.click(driver.wait_for_dialog(ImportDecisionsDialog).import_decisions_button)
    driver.wait_for_record()
    assert driver.page.record_view.record == Record("Bees", "Striped")
    assert "1 decision brought along" in driver.notice


def test_dropped_file_is_added_to_open_project(launch_window, project_path):
    driver = launch_window(project_path)
    driver.press_key("i")
    driver.drop_files(DATA_DIRECTORY / "everything.xml")
    driver.click(driver.wait_for_dialog(Dialog).accept_button)
    driver.wait_until(lambda: driver.page.recall_panel.progress_label.text() == "1 of 101 read")
    assert "everything.xml: 1 record read" in driver.notice


def test_dropped_zip_of_exports_is_imported_with_columns_of_member(launch_window, project_path, tmp_path):
    with ZipFile(tmp_path / "search.zip", "w") as archive:
        archive.write(DATA_DIRECTORY / "everything.xml", "pubmed.xml")
        archive.writestr("table.csv", "Title,Summary\nAnts,Small\n")
        archive.writestr("protocol.pdf", "%PDF-1.4")
    driver = launch_window(project_path)
    driver.drop_files(tmp_path / "search.zip")
    driver.click(driver.wait_for_dialog(Dialog).accept_button)
    driver.click(driver.wait_for_dialog(ColumnMappingDialog).accept_button)
    driver.wait_until(lambda: "search.zip/table.csv: 1 record read" in driver.notice)
    assert "search.zip/pubmed.xml: 1 record read" in driver.notice
    assert "skipped protocol.pdf" in driver.notice


def test_import_before_any_decision_opens_no_dialog(launch_window, project_path):
    driver = launch_window(project_path)
    driver.trigger_action(driver.window.app_actions.add_records)
    driver.choose_file(DATA_DIRECTORY / "everything.ris")
    driver.wait_until(lambda: driver.status.record_count == 101)
    assert "1 record read" in driver.notice


@pytest.mark.parametrize("choice", RoundChoice)
@pytest.mark.parametrize(
    ("decision_count", "default_choice"), [(1, RoundChoice.CURRENT), (30, RoundChoice.NEW)]
)
def test_import_offers_round_and_type(launch_window, project_path, decision_count, default_choice, choice):
    driver = launch_window(project_path)
    driver.type_text("e" * decision_count)
    driver.trigger_action(driver.window.app_actions.add_records)
    driver.choose_file(DATA_DIRECTORY / "everything.ris")
    dialog = driver.wait_for_dialog(ImportOptionsDialog)
    assert dialog.get_round_choice() is default_choice
    driver.click(dialog.round_buttons[choice])
    driver.qtbot.keyClicks(dialog.type_box, "Cit")
    driver.click(dialog.accept_button)
    expected_counts = [100, 1] if choice is RoundChoice.NEW else [101]
    assert [status.record_count for status in driver.state.rounds] == expected_counts
    with Project.open(project_path) as project:
        assert imports.list_imports(project)[-1].source_type is SourceType.CITATIONS


def test_import_includes_decides_imported_records(launch_window, project_path):
    driver = launch_window(project_path)
    driver.trigger_action(driver.window.app_actions.import_includes)
    driver.choose_file(DATA_DIRECTORY / "everything.ris")
    driver.wait_until_idle()
    assert (driver.status.record_count, driver.status.include_count) == (101, 1)


def test_escape_rolls_back_import(stalled_import_driver, project_path):
    driver = stalled_import_driver
    expected_bytes = project_path.read_bytes()
    driver.qtbot.keyClick(QApplication.activeModalWidget(), Qt.Key.Key_Escape)
    driver.wait_until_idle()
    assert QApplication.activeModalWidget() is None
    assert project_path.read_bytes() == expected_bytes
    driver.press_key("i")
    assert (driver.status.record_count, driver.status.include_count) == (100, 1)


def test_quit_rolls_back_import(stalled_import_driver, project_path):
    driver = stalled_import_driver
    expected_bytes = project_path.read_bytes()
    driver.window.close()
    driver.wait_until(lambda: not driver.window.isVisible())
    assert project_path.read_bytes() == expected_bytes


def test_export_writes_includes(launch_window, project_path, tmp_path):
    driver = launch_window(project_path)
    driver.type_text("iei")
    driver.export_records(tmp_path / "includes.csv")
    assert [row["decision"] for row in read_csv(tmp_path / "includes.csv")] == ["include"] * 2


def test_export_includes_tag_without_enter(launch_window, project_path, tmp_path):
    driver = launch_window(project_path)
    driver.type_text("i")
    driver.type_text("tpilot")
    driver.press_key("E", CONTROL | SHIFT)
    driver.wait_for_dialog(ExportDialog).record_set_buttons.buttons()[-1].click()
    driver.finish_export(tmp_path / "all.csv")
    assert [row["tags"] for row in read_csv(tmp_path / "all.csv") if row["tags"]] == ["pilot"]


def test_table_export_reuses_current_ranking(launch_window, project_path, tmp_path, monkeypatch):
    driver = launch_window(project_path)
    driver.type_text("iei")
    driver.wait_for_ranking()
    with Project.open(project_path) as project:
        exporting.export_records(project, tmp_path / "trained.csv")
    monkeypatch.setattr(Ranker, "rank", None)
    driver.press_key("E", CONTROL | SHIFT)
    driver.wait_for_dialog(ExportDialog).record_set_buttons.buttons()[-1].click()
    driver.finish_export(tmp_path / "reused.csv")
    rows = read_csv(tmp_path / "reused.csv")
    assert rows == read_csv(tmp_path / "trained.csv")
    assert any(row["rank"] for row in rows)


def test_table_export_after_in_place_feature_update_equals_command_line(
    launch_window, project_path, tmp_path, monkeypatch
):
    monkeypatch.setattr(feature_cache, "MIN_ROW_COUNT_FOR_REPLACEMENT", 1)
    driver = launch_window(project_path)
    driver.type_text("iei")
    driver.wait_for_ranking()
    driver.session.run_command(partial(duplicates.merge_records, first_id=5, second_id=10))
    driver.wait_for_ranking()
    driver.press_key("E", CONTROL | SHIFT)
    driver.wait_for_dialog(ExportDialog).record_set_buttons.buttons()[-1].click()
    driver.finish_export(tmp_path / "window.csv")
    invoke_successfully("export", project_path, tmp_path / "command.csv", "--decision", "all")
    rows = read_csv(tmp_path / "window.csv")
    assert rows == read_csv(tmp_path / "command.csv")
    assert any(row["rank"] for row in rows)


def test_quit_cancels_export(launch_window, project_path, tmp_path, monkeypatch):
    errors = []

    def stall_export(reader, progress, **options):
        try:
            poll_until_cancelled(progress)
        except Exception as error:
            errors.append(type(error).__name__)
            raise

    monkeypatch.setattr(exporting, "export_records", stall_export)
    driver = launch_window(project_path)
    driver.press_key("E", CONTROL | SHIFT)
    driver.click(driver.wait_for_dialog(ExportDialog).accept_button)
    driver.choose_file(tmp_path / "includes.ris")
    driver.wait_for_dialog(ProgressDialog)
    driver.window.close()
    driver.wait_until(lambda: errors and not driver.window.isVisible())
    assert errors == ["TaskCancelledError"]


def test_import_shows_warning_first(launch_window, project_path, tmp_path):
    path = tmp_path / "cut.ris"
    path.write_text("TY  - JOUR\nTI  - Ants\nER  - \n\nTY  - JOUR\nTI  - Be")
    driver = launch_window(project_path)
    driver.drop_files(path)
    driver.click(driver.wait_for_dialog(Dialog).accept_button)
    notice = driver.window.workspace.notice
    driver.wait_until(notice.isVisible)
    assert notice.message.text().startswith("Warning: cut.ris, line 6: the file ends inside a record")


def test_rayyan_import_asks_which_reviewer_is_user(launch_window, project_path, tmp_path):
    note = 'RAYYAN-INCLUSION: {"Ana"=>"Included", "Ben"=>"Excluded"}'
    (tmp_path / "articles.ris").write_text(f"TY  - JOUR\nTI  - Ants\nN1  - {note}\nER  - \n")
    driver = launch_window(project_path)
    driver.drop_files(tmp_path / "articles.ris")
    driver.click(driver.wait_for_dialog(Dialog).accept_button)
    dialog = driver.wait_for_dialog(ImportDecisionsDialog)
    driver.qtbot.keyClicks(dialog.reviewer_box, "Ben")
    driver.click(dialog.import_decisions_button)
    driver.wait_until(lambda: "1 open conflict" in driver.notice)
    assert "The decisions of Ben count as yours. Other reviewers: Ana (1 decision)." in driver.notice
