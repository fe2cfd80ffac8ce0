"""Removing an import."""

import pytest

from desktop_screener.core.decision_log import Stage, Verdict
from desktop_screener.core.errors import FileError
from desktop_screener.services import annotations, imports
from desktop_screener.services.importing import DecisionMode
from tests.helpers.projects import add_file, decide_abstracts, export_items, write_sparse_copy
from tests.helpers.support import DATA_DIRECTORY


def test_remove_import_keeps_record_of_another_import(project, tmp_path):
    import_id = add_file(project, write_sparse_copy(tmp_path)).import_id
    add_file(project, DATA_DIRECTORY / "everything.nbib")
    decide_abstracts(project, [101], Verdict.MAYBE)
    annotations.set_tag(project, "pilot", [101])
    assert imports.preview_removal(project, import_id).record_count == 0
    imports.remove_import(project, import_id)
    item = export_items(project)[-1]
    assert (item["id"], item["decision"], item["tags"], len(item["sources"])) == (102, "maybe", ["pilot"], 1)


def test_remove_import_removes_decisions_of_known_includes(project, tmp_path):
    add_file(project, DATA_DIRECTORY / "everything.nbib")
    import_id = add_file(project, write_sparse_copy(tmp_path), DecisionMode.INCLUDE).import_id
    assert imports.preview_removal(project, import_id).verdict_counts == {Verdict.INCLUDE: 1}
    log = imports.remove_import(project, import_id).state.logs[Stage.ABSTRACT]
    assert (log.decisions, log.undoable_step) == ({}, None)


def test_remove_import_rejects_unknown_id(project):
    with pytest.raises(FileError, match="no import with the number 2"):
        imports.remove_import(project, 2)
