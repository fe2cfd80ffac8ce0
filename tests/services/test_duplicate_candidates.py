"""Tests for selecting the stored records that new records are compared with."""

import random
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import pytest

from desktop_screener.core.errors import TaskCancelledError
from desktop_screener.core.records import Record
from desktop_screener.dedup.blocking import find_candidate_pairs, hash_record_keys
from desktop_screener.dedup.citation import build_citation
from desktop_screener.dedup.matching import ABSTRACT_CHARACTERS, find_duplicates
from desktop_screener.services.blind_copy import save_blind_copy
from desktop_screener.services.duplicate_candidates import load_candidates
from desktop_screener.services.duplicates import merge_records
from desktop_screener.services.importing import ImportRequest, import_files
from desktop_screener.services.project import Project
from desktop_screener.storage.connection import Connection
from desktop_screener.storage.tables import copy_table, import_table, record_table
from tests.helpers.blocking_keys import find_missing_keys
from tests.helpers.duplicate_datasets import DATASET_NAMES, read_dataset
from tests.helpers.support import requires_shared_data, write_ris

TITLE = "Otter density and water quality in the lowland rivers"
ABSTRACT = (
    "Otters have returned to many lowland rivers, but little is known of what limits their numbers. We "
    "counted spraints along forty rivers in two winters, and measured nitrate and oxygen at each site."
)
UNRELATED_RECORDS = [
    Record(f"Bridge {number}", year=2015, volume="70", pages=f"{900 + number}") for number in range(10)
]


@contextmanager
def store_records(path, records):
    """Yield the database of a new project at `path` that holds `records`, with ids from 1."""
    with Connection.create(path) as connection, connection.begin_write() as db:
        import_id = import_table.add_import(db, "search.ris", "RIS", "digest", "search")
        records_by_id = dict(enumerate(records, 1))
        copy_table.add_copies(db, import_id, [(id_, id_, []) for id_ in records_by_id])
        record_table.add_records(db, records_by_id)
        yield db


@pytest.mark.parametrize(
    ("stored", "new"),
    [
        (Record("Part II: Sjøgren and TNF-α [Review]"), Record("The part 2. SJOGREN & TNF alpha")),
        (Record(f"{TITLE} of Wales"), Record("Otterdensity, water quality in low-land rivers: a survey")),
        (Record(f"Mink or {TITLE}"), Record(f"Withdrawn: {TITLE}")),
        (Record("First", ABSTRACT * 2), Record("Second", ABSTRACT.upper().replace(",", ""))),
        (Record("First", doi="10.1000/a%3cb%3e1"), Record("Second", doi="10.1000/A<B>1")),
        (Record("First", pmid="123"), Record("Second", pmid="123")),
        (Record("First", volume="12 (3)", pages="1-8"), Record("Second", volume="12", pages="e1")),
        (
            Record("First", authors=("Müller, A",), pages="21-8"),
            Record("Second", "", ("Muller A",), pages="21"),
        ),
        (Record("First", authors=("Li, A",), volume="12 Suppl 1"), Record("Second", "", ("Li",), pages="12")),
        (Record("First", registrations=("NCT01", "ISRCTN02")), Record("Second", registrations=("ISRCTN02",))),
    ],
)
def test_load_candidates_selects_record_with_shared_blocking_key(tmp_path, stored, new):
    pair = (stored, new)
    assert len(find_candidate_pairs([*map(build_citation, pair)], [*map(hash_record_keys, pair)])) == 1
    with store_records(tmp_path / "review.screen", [stored, *UNRELATED_RECORDS]) as db:
        assert load_candidates(db, [new]) == {
            1: replace(stored, abstract=stored.abstract[:ABSTRACT_CHARACTERS])
        }


def test_hash_record_keys_equals_stored_hashes():
    """A difference needs a migration that calls `add_blocking_keys` again."""
    record = Record(
        f"The {TITLE}: part II [Review]",
        ABSTRACT,
        ("Müller, A", "Li, B"),
        year=2015,
        volume="12 (3)",
        pages="e21-8",
        doi="10.1000/A%3cb",
        pmid="123",
        registrations=("NCT01",),
    )
    assert list(hash_record_keys(record)) == [
        3776685998,
        3041741511,
        1771937289,
        3880113847,
        4079044302,
        2286445522,
        1470993718,
        1798117410,
        0,
        1299011139,
    ]


@pytest.mark.parametrize("keep_duplicates", [False, True])
def test_import_indexes_keys_of_merged_and_empty_records(tmp_path, keep_duplicates):
    rows = [{"title": TITLE, "doi": "10.1000/1"}, {"title": TITLE, "doi": "10.1000/1", "abstract": ABSTRACT}]
    request = ImportRequest(write_ris(tmp_path / "search.ris", [*rows, {"title": "", "doi": "10.1000/2"}]))
    import_files(tmp_path / "review.screen", [request], keep_duplicates=keep_duplicates)
    with Project.open(tmp_path / "review.screen") as project:
        assert len(project.state.record_ids) == 2 + keep_duplicates
        assert find_missing_keys(project.db) == {}


def test_blind_copy_indexes_keys_under_new_ids(project, tmp_path):
    merge_records(project, 1, 2)
    save_blind_copy(project, tmp_path / "blind.screen", reviewer="Ana")
    with Project.open(tmp_path / "blind.screen") as blind_copy:
        assert len(blind_copy.state.record_ids) == 99
        assert find_missing_keys(blind_copy.db) == {}


def test_load_candidates_omits_record_with_only_same_year_and_page(tmp_path):
    stored = Record("First", authors=("Li, A",), year=2015, volume="12", pages="21-8")
    new = Record("Second", authors=("Okafor, C",), year=2015, volume="13", pages="21-8")
    with store_records(tmp_path / "review.screen", [stored, *UNRELATED_RECORDS]) as db:
        assert load_candidates(db, [new]) == {}


def test_load_candidates_selects_all_untitled_records_for_untitled_record(tmp_path):
    with store_records(tmp_path / "review.screen", [Record("", ABSTRACT[::-1]), *UNRELATED_RECORDS]) as db:
        assert list(load_candidates(db, [Record("", ABSTRACT)])) == [1]
        assert load_candidates(db, [Record(TITLE, ABSTRACT)]) == {}


def test_load_candidates_omits_hidden_records(tmp_path):
    with store_records(tmp_path / "review.screen", [Record(TITLE), Record(TITLE), *UNRELATED_RECORDS]) as db:
        record_table.hide_records(db, [1])
        assert list(load_candidates(db, [Record(TITLE)])) == [2]


def test_load_candidates_can_be_cancelled(tmp_path):
    def cancel_task(activity, fraction):
        raise TaskCancelledError

    with (
        store_records(tmp_path / "review.screen", UNRELATED_RECORDS) as db,
        pytest.raises(TaskCancelledError),
    ):
        load_candidates(db, [Record(TITLE)], cancel_task)


@requires_shared_data
@pytest.mark.parametrize("name", DATASET_NAMES)
def test_find_duplicates_on_candidates_equals_result_on_all_records(tmp_path, name):
    rng = random.Random(name)
    records = list(read_dataset(name)[0].values())
    # Missing fields leave pairs that share only one blocking key.
    records = [
        replace(
            record, **dict.fromkeys(rng.sample(("title", "abstract", "doi", "pages"), rng.randrange(3)), "")
        )
        for record in rng.sample(records, len(records))
    ]
    stored_records = dict(enumerate(records[500:], 1))
    first_new = len(stored_records) + 1
    with store_records(tmp_path / "review.screen", stored_records.values()) as db:
        load_abstract = partial(record_table.get_abstract, db)
        for new_count in (10, 40, 80, 130):
            new_records = dict(enumerate(rng.sample(records[:500], new_count), first_new))
            candidates = load_candidates(db, new_records.values())
            expected = find_duplicates(stored_records | new_records, first_new)
            assert len(candidates) < len(stored_records)
            assert (
                find_duplicates(candidates | new_records, first_new, load_abstract=load_abstract) == expected
            )
    assert expected.certain
