"""Tests of `RankerFactory` and the feature cache, which must rank as a cold build does."""

import shutil
import stat
import sys

import numpy as np
import pytest

from desktop_screener.core.decision_log import Verdict
from desktop_screener.core.errors import TaskCancelledError
from desktop_screener.core.settings import ModelName, Settings
from desktop_screener.ranking import feature_cache
from desktop_screener.ranking.cache_files import get_cache_directory
from desktop_screener.ranking.ranker import Ranker
from desktop_screener.services import corrections, duplicates, import_restoration, imports, settings
from desktop_screener.services.project import Project, refresh
from desktop_screener.services.rankers import RankerFactory
from desktop_screener.services.state import Change
from desktop_screener.storage.tables import record_table
from tests.helpers.commands import invoke_json, invoke_successfully, write_update
from tests.helpers.projects import add_file, decide_abstracts

OTTER_TEXTS = {"title": "Otter habitat survey 5", "abstract": "We counted otters in rivers, otters."}


@pytest.fixture(autouse=True)
def tokenized_texts(tmp_path, monkeypatch):
    """Use an empty cache with several batches, and return the list of the texts that it has tokenized."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(feature_cache, "TEXT_BATCH_SIZE", 40)
    recorded_texts = []
    tokenize_batch = feature_cache.tokenize_batch

    def record_and_tokenize(texts, config):
        recorded_texts.extend(texts)
        return tokenize_batch(texts, config)

    monkeypatch.setattr(feature_cache, "tokenize_batch", record_and_tokenize)
    return recorded_texts


@pytest.fixture
def factory(project, tokenized_texts):
    """Return a factory that has ranked `project`, with an include and an exclude, and filled the cache."""
    decide_abstracts(project, [5], Verdict.INCLUDE)
    decide_abstracts(project, [1], Verdict.EXCLUDE)
    factory = RankerFactory()
    rank_with_cache(project, factory)
    assert len(tokenized_texts) == 100
    tokenized_texts.clear()
    return factory


def rank_with_cache(project, factory=None):
    """Return the order from `factory`, by default a new one as after reopening, and save the features."""
    factory = factory or RankerFactory()
    order = factory.create_ranker(project.state).rank(project.state.ranking_request).order
    factory.save_features()
    return order.tolist()


def rank_without_cache(project):
    ranker = Ranker(project.state.record_ids, lambda ids: record_table.get_texts(project.db, ids))
    return ranker.rank(project.state.ranking_request).order.tolist()


@pytest.mark.parametrize("model", ModelName)
def test_reopening_loads_matrix_and_vectorizer_without_fitting(project, factory, model, monkeypatch):
    settings.save_settings(project, Settings(model=model, question="steel survey"))
    expected_order = rank_with_cache(project, factory)
    monkeypatch.delattr(feature_cache, "build_features")
    assert rank_with_cache(project) == expected_order == rank_without_cache(project)


def test_changes_tokenize_only_affected_records(project, factory, tokenized_texts, tmp_path):
    changes = [
        (lambda: add_file(project, write_update(tmp_path)), 10),
        (lambda: corrections.correct_record(project, 43, OTTER_TEXTS), 1),
        (lambda: duplicates.merge_records(project, 7, 50), 1),
        (lambda: imports.remove_import(project, 2), 0),
    ]
    for apply_change, expected_count in changes:
        apply_change()
        tokenized_texts.clear()
        assert rank_with_cache(project, factory) == rank_without_cache(project)
        assert len(tokenized_texts) == expected_count


def test_diverged_copy_at_same_path_is_ranked_by_its_own_texts(project, factory, tokenized_texts, tmp_path):
    copy_path = shutil.copy(project.path, tmp_path / "copy.screen")
    with Project.open(copy_path) as project_copy:
        corrections.correct_record(project_copy, 44, OTTER_TEXTS)
    corrections.correct_record(project, 43, OTTER_TEXTS)
    original_order = rank_with_cache(project)
    project.close()
    shutil.copy(copy_path, project.path)
    tokenized_texts.clear()
    with Project.open(project.path) as replacement:
        assert rank_with_cache(replacement) == rank_without_cache(replacement) != original_order
    assert len(tokenized_texts) == 2


def test_correction_by_another_connection_is_reported_and_ranked(project, factory):
    with Project.open(project.path) as other_project:
        corrections.correct_record(other_project, 43, OTTER_TEXTS)
    assert Change.TEXTS in refresh(project).changes
    assert rank_with_cache(project, factory) == rank_without_cache(project)


def test_text_written_during_build_is_not_cached_under_old_version(project, factory, tmp_path):
    backup_path = shutil.copy(project.path, tmp_path / "backup.screen")
    expected_order = rank_without_cache(project)
    shutil.rmtree(get_cache_directory())

    def correct_during_build(activity, fraction):
        if fraction:
            corrections.correct_record(project, 43, OTTER_TEXTS)

    RankerFactory().create_ranker(project.state, correct_during_build).rank(project.state.ranking_request)
    project.close()
    shutil.copy(backup_path, project.path)
    with Project.open(project.path) as restored_project:
        assert rank_with_cache(restored_project) == expected_order


def test_damaged_batch_alone_is_tokenized_again(project, factory, tokenized_texts):
    for path in get_cache_directory().iterdir():
        content = bytearray(path.read_bytes())
        content[content.index(b"/data.npy") + 500] ^= 1
        path.write_bytes(content)
    assert rank_with_cache(project) == rank_without_cache(project)
    assert len(tokenized_texts) == 40


def test_other_cache_version_is_ignored(project, factory, tokenized_texts, monkeypatch):
    monkeypatch.setattr(feature_cache, "CACHE_VERSION", 0)
    rank_with_cache(project)
    assert len(tokenized_texts) == 100


def test_cancelled_build_keeps_previous_files(project, factory):
    paths = set(get_cache_directory().iterdir())
    corrections.correct_record(project, 43, OTTER_TEXTS)

    def cancel_after_first_batch(activity, fraction):
        if fraction:
            raise TaskCancelledError

    with pytest.raises(TaskCancelledError):
        factory.create_ranker(project.state, cancel_after_first_batch).rank(project.state.ranking_request)
    assert set(get_cache_directory().iterdir()) == paths
    assert rank_with_cache(project, factory) == rank_without_cache(project)


def test_edits_keep_frequencies_up_to_limit_and_are_not_saved(project, factory, tokenized_texts, monkeypatch):
    monkeypatch.setattr(feature_cache, "MIN_ROW_COUNT_FOR_REPLACEMENT", 100)
    monkeypatch.setattr(feature_cache, "MAX_REPLACED_ROW_COUNT", 1)
    contents = {path: path.read_bytes() for path in get_cache_directory().iterdir()}
    corrections.correct_record(project, 43, OTTER_TEXTS)
    assert 43 in rank_with_cache(project, factory)[:20]
    assert {path: path.read_bytes() for path in get_cache_directory().iterdir()} == contents
    corrections.correct_record(project, 44, OTTER_TEXTS)
    assert rank_with_cache(project, factory) == rank_without_cache(project)
    assert len(tokenized_texts) == 2


def test_large_project_is_updated_on_reopening_up_to_limit(project, factory, tokenized_texts, monkeypatch):
    monkeypatch.setattr(feature_cache, "MIN_ROW_COUNT_FOR_REPLACEMENT", 99)
    monkeypatch.setattr(feature_cache, "MIN_ROW_COUNT_FOR_REPLACEMENT_ON_LOAD", 99)
    monkeypatch.setattr(feature_cache, "MAX_REPLACED_ROW_COUNT", 3)
    corrections.correct_record(project, 43, OTTER_TEXTS)
    duplicates.merge_records(project, 7, 50)
    with monkeypatch.context() as patch:
        patch.delattr(feature_cache, "build_features")
        order = rank_with_cache(project)
        assert order == rank_with_cache(project, factory)
        assert invoke_json("next", project.path)["id"] == order[0]
    assert 43 in order[:20]
    assert sorted(order) == sorted(rank_without_cache(project))
    corrections.correct_record(project, 44, OTTER_TEXTS)
    assert rank_with_cache(project) == rank_without_cache(project)
    assert len(tokenized_texts) == 3


def test_added_and_merged_records_are_ranked_without_fitting(project, factory, tmp_path, monkeypatch):
    monkeypatch.setattr(feature_cache, "MIN_ROW_COUNT_FOR_REPLACEMENT", 50)
    monkeypatch.delattr(feature_cache, "build_features")
    for apply_change in (
        lambda: [duplicates.merge_records(project, id_, id_ + 50) for id_ in range(6, 50, 4)],
        lambda: add_file(project, write_update(tmp_path)),
        lambda: duplicates.merge_records(project, 2, 3),
        lambda: imports.remove_import(project, 2),
    ):
        apply_change()
        assert sorted(rank_with_cache(project, factory)) == sorted(rank_without_cache(project))


def test_files_are_private_and_hold_no_text_or_pickle(factory):
    paths = list(get_cache_directory().iterdir())
    assert len(paths) == 2
    for path in paths:
        assert b"counted" not in path.read_bytes().replace(b"\0", b"")
        with np.load(path, allow_pickle=False) as archive:
            assert not any(array.dtype.hasobject for array in archive.values())
    if sys.platform != "win32":
        assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [*paths, paths[0].parent])


@pytest.mark.parametrize("command", ["next", "export"])
def test_command_fills_cache(project, factory, command, tmp_path, monkeypatch):
    shutil.rmtree(get_cache_directory())
    output_arguments = [tmp_path / "all.csv", "--decision", "all"] if command == "export" else []
    invoke_successfully(command, project.path, *output_arguments)
    monkeypatch.delattr(feature_cache, "build_features")
    assert rank_with_cache(project) == rank_without_cache(project)


def test_next_succeeds_with_unwritable_cache(project, factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(project.path))
    assert invoke_json("next", project.path)["id"] == rank_without_cache(project)[0]


def test_import_removed_during_build_is_ranked_by_its_texts_after_restoring(project, factory, tmp_path):
    add_file(project, write_update(tmp_path))
    outdated_state = project.state
    imports.remove_import(project, 2)
    factory.create_ranker(outdated_state).rank(outdated_state.ranking_request)
    import_restoration.restore_import(project, 2)
    assert rank_with_cache(project, factory) == rank_without_cache(project)
