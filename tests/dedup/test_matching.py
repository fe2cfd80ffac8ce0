"""Tests for duplicate detection on invented records."""

from dataclasses import replace
from itertools import combinations, permutations

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from desktop_screener.core.errors import TaskCancelledError
from desktop_screener.core.records import Record
from desktop_screener.dedup.matching import DuplicatePair, find_duplicates

TITLE = "Otter density and water quality in lowland rivers: a randomised survey"
ABSTRACT = (
    "Otters have returned to many lowland rivers, but little is known of what limits their numbers. We "
    "counted spraints along forty rivers in two winters, and measured nitrate and oxygen at each site."
)
OTHER_ABSTRACT = "Bridges need paint. We followed the cracks in twelve coatings on steel for a whole decade."
PAPER = Record(
    title=TITLE,
    authors=("Müller, Anna", "de Vries, Jan", "Okafor, Chidi"),
    year=2015,
    journal="Journal of River Ecology",
    volume="12",
    issue="3",
    pages="221-228",
)
UNPAGINATED = replace(PAPER, volume="", issue="", pages="")
POSTER = replace(PAPER, issue="Suppl 1", pages="S12", doi="10.1000/meeting", abstract=ABSTRACT)
EDITORIAL = replace(PAPER, title="Editorial", pages="1-2")


def make_paper(**changes):
    return replace(PAPER, **changes)


def find_index_pairs(records, first_new=0):
    """Return the certain and the possible duplicates as two lists of pairs of indexes into `records`."""
    matches = find_duplicates(dict(enumerate(records)), first_new)
    certain = [(pair.first, pair.second) for pair in matches.certain]
    possible = [(pair.first, pair.second) for pair in matches.possible]
    return certain, possible


DUPLICATE_CASES = {
    "case and punctuation": (PAPER, make_paper(title=TITLE.upper().replace(":", " -"))),
    "spelling": (UNPAGINATED, replace(UNPAGINATED, title=TITLE.replace("randomised", "randomized"))),
    "database notes": (UNPAGINATED, make_paper(title=f"[{TITLE}]. [Review] [12 refs] [German]")),
    "note of an erratum": (PAPER, make_paper(title=f"{TITLE}.[Erratum appears in J River Ecol. 2016;13:9]")),
    "missing subtitle": (PAPER, make_paper(title=TITLE.partition(":")[0])),
    "Greek letter": (
        replace(POSTER, title=f"TNF-\u03b1 and {TITLE}"),
        replace(POSTER, title=f"TNF-alpha and {TITLE}"),
    ),
    "translated title": (PAPER, make_paper(title="Fischotterdichte und Wassergüte in Tieflandflüssen")),
    "unsplit authors": (UNPAGINATED, make_paper(authors=("Muller A.de Vries J.Okafor C.",))),
    "truncated authors": (UNPAGINATED, make_paper(authors=("MULLER A", "et al."))),
    "no authors": (PAPER, make_paper(authors=())),
    "abbreviated journal": (UNPAGINATED, make_paper(journal="J. River Ecol.")),
    "journal with two names": (UNPAGINATED, make_paper(journal=f"{PAPER.journal}. Revue des rivières")),
    "supplement as volume": (make_paper(volume="62", pages=""), make_paper(volume="1")),
    "issue in the volume": (PAPER, make_paper(volume="12 (3) (no pagination)", issue="41", pages="")),
    "group as author": (PAPER, make_paper(authors=("Lowland Survey Group",))),
    "abbreviated page range": (PAPER, make_paper(pages="221-8", year=2016)),
    "pages converted to a date": (make_paper(pages="3-9"), make_paper(pages="03-Sep")),
    "article number": (PAPER, make_paper(pages="e1004321")),
    "online first": (
        make_paper(doi="10.1000/a"),
        replace(UNPAGINATED, doi="10.1000/a", year=2014, pages="1-8"),
    ),
    "escaped DOI": (Record(TITLE, doi="10.1000/a(1)"), Record(TITLE, doi="10.1000/a%281%29")),
    "PubMed ID": (make_paper(pmid="7"), Record("Otter density", pmid="7")),
    "only title and abstract": (Record(TITLE, ABSTRACT), Record(TITLE, f"BACKGROUND: {ABSTRACT}")),
    "only title and authors": (Record(TITLE, authors=("Okafor C",)), Record(TITLE, authors=("Okafor, C.",))),
    "no title": (Record(abstract=ABSTRACT, doi="10.1000/a"), make_paper(abstract=ABSTRACT, doi="10.1000/a")),
    "short title": (Record("Otters in Wales", authors=("Okafor C",), year=2015),) * 2,
    "one editorial": (EDITORIAL, replace(EDITORIAL, journal="J River Ecol")),
    "Chinese": (
        replace(UNPAGINATED, title="低地河流中水獭密度与水质的关系"),
        make_paper(title="低地河流中水獭密度与水质的关系。"),
    ),
    "Russian": (
        replace(UNPAGINATED, title="Плотность выдры и качество воды"),
        make_paper(title="ПЛОТНОСТЬ ВЫДРЫ И КАЧЕСТВО ВОДЫ"),
    ),
}
COCHRANE = replace(UNPAGINATED, journal="Cochrane Database Syst Rev", pages="CD001234", abstract=ABSTRACT)
DISTINCT_CASES = {
    "no text": (Record(doi="10.1000/a", pmid="7", year=2015),) * 2,
    "only title": (Record(TITLE),) * 2,
    "only DOI": (Record(TITLE, doi="10.1000/a"), Record("Paint fatigue on bridges", doi="10.1000/a")),
    "PubMed IDs": (make_paper(pmid="7"), make_paper(pmid="8")),
    "DOIs": (make_paper(doi="10.1000/a"), replace(UNPAGINATED, doi="10.1000/b")),
    "years": (PAPER, make_paper(year=2009)),
    "parts": (make_paper(title=f"{TITLE}. Part I"), make_paper(title=f"{TITLE}. Part II")),
    "erratum": (PAPER, make_paper(title=f"Erratum: {TITLE}")),
    "erratum in Web of Science": (UNPAGINATED, make_paper(title=f"{TITLE} (vol 11, pg 5, 2015)")),
    "erratum by type": (UNPAGINATED, make_paper(publication_types=("Published Erratum",))),
    "reply": (PAPER, make_paper(title=f"{TITLE} - Reply")),
    "comment": (PAPER, make_paper(title=f"Comment on: {TITLE}")),
    "letters on one page": (make_paper(pages="90"), make_paper(pages="90", authors=("Tanaka, Ken",))),
    "poster and paper": (replace(POSTER, doi="", pages=""), make_paper(abstract=ABSTRACT)),
    "two conferences": (
        replace(POSTER, doi=""),
        replace(POSTER, doi="", journal="Mammalia", volume="7", pages="40"),
    ),
    "posters of one team": (POSTER, replace(POSTER, title=TITLE.replace("Otter", "Mink"))),
    "opposite words": (replace(POSTER, title=f"Male {TITLE}"), replace(POSTER, title=f"Female {TITLE}")),
    "similar drug names": (
        replace(POSTER, title=f"Sitagliptin, {TITLE}"),
        replace(POSTER, title=f"Saxagliptin, {TITLE}"),
    ),
    "rewritten abstract": (Record(TITLE, ABSTRACT), Record(TITLE, ABSTRACT.replace("forty", "sixty"))),
    "other abstract": (replace(UNPAGINATED, abstract=ABSTRACT), make_paper(abstract=OTHER_ABSTRACT)),
    "similar journal names": (replace(UNPAGINATED, journal="Diabetes"), make_paper(journal="Diabetes Care")),
    "Cochrane years": (COCHRANE, replace(COCHRANE, year=2016)),
    "Cochrane DOIs": (
        replace(COCHRANE, doi="10.1002/14651858.cd001234"),
        replace(COCHRANE, doi="10.1002/14651858.cd001234.pub2"),
    ),
    "two editorials": (EDITORIAL, replace(EDITORIAL, issue="4")),
    "long generic title": (replace(UNPAGINATED, title="Highlights from the current issue of the journal"),)
    * 2,
    "papers that start on page 1": (
        make_paper(pages="1-9"),
        make_paper(pages="1-9", title="Paint fatigue on bridges"),
    ),
    "Chinese": (
        replace(UNPAGINATED, title="低地河流中水獭密度与水质的关系"),
        make_paper(title="钢桥涂层疲劳的十年观察研究"),
    ),
}


@pytest.mark.parametrize("records", DUPLICATE_CASES.values(), ids=DUPLICATE_CASES)
def test_find_duplicates_merges_duplicates_in_either_order(records):
    for ordered_records in permutations(records):
        assert find_index_pairs(ordered_records) == ([(0, 1)], [])


@pytest.mark.parametrize("records", DISTINCT_CASES.values(), ids=DISTINCT_CASES)
def test_find_duplicates_separates_distinct_publications_in_either_order(records):
    for ordered_records in permutations(records):
        certain, _ = find_index_pairs(ordered_records)
        assert certain == []


def test_find_duplicates_returns_no_pairs_without_records():
    assert find_index_pairs([]) == ([], [])


def test_possible_pair_reason_names_similarity_and_difference():
    matches = find_duplicates({4: PAPER, 9: make_paper(issue="4", pages="301-308")})
    assert matches.possible == [DuplicatePair(4, 9, "The titles match, but the issues differ.")]


@pytest.mark.parametrize("case", ["two conferences", "two editorials"])
def test_possible_pairs_omit_clearly_distinct_publications(case):
    assert find_index_pairs(DISTINCT_CASES[case]) == ([], [])


def test_clustering_rejects_transitive_link_between_conflicting_records():
    certain, possible = find_index_pairs([make_paper(pmid="7"), PAPER, make_paper(pmid="8")])
    assert certain == [(0, 1)]
    assert possible == [(0, 2)]


def test_clustering_reports_sparse_record_matching_two_publications_as_possible():
    records = [replace(POSTER, doi=""), make_paper(abstract=ABSTRACT), Record(TITLE, ABSTRACT)]
    certain, possible = find_index_pairs(records)
    assert certain == []
    assert sorted(possible) == [(0, 1), (0, 2), (1, 2)]


def test_clustering_never_pairs_existing_records():
    assert find_index_pairs([PAPER, PAPER, PAPER], first_new=2) == ([(0, 2)], [])


def test_clustering_prefers_identifier_link_to_location_link():
    records = [PAPER, make_paper(doi="10.1000/a"), make_paper(doi="10.1000/a", issue="")]
    assert find_index_pairs(records, first_new=2) == ([(1, 2)], [])


@pytest.mark.parametrize(
    "record", [Record("Editorial"), Record(TITLE), replace(UNPAGINATED, title="Editorial")]
)
def test_possible_pairs_omit_very_frequent_title(record):
    assert find_index_pairs([record] * 2000) == ([], [])


def test_exact_duplicates_form_one_cluster_of_any_size():
    assert find_index_pairs([PAPER] * 2000) == ([(0, index) for index in range(1, 2000)], [])


def test_find_duplicates_reports_increasing_progress():
    records = {record_id: make_paper(title=f"{TITLE} {record_id}") for record_id in range(500)}
    fractions = []
    find_duplicates(records, progress=lambda activity, fraction: fractions.append(fraction))
    assert len(fractions) > 10
    assert fractions == sorted(fractions)
    assert fractions[0] == 0
    assert 0.8 < fractions[-1] <= 1


def test_find_duplicates_propagates_cancellation():
    def cancel_task(activity, fraction):
        raise TaskCancelledError

    with pytest.raises(TaskCancelledError):
        find_duplicates({1: PAPER}, progress=cancel_task)


def build_field_strategy(*values):
    """Return a strategy that draws from `values` twice as often as it draws random text."""
    return st.sampled_from(values) | st.sampled_from(values) | st.text(max_size=12)


SIMILAR_RECORD = st.builds(
    Record,
    title=build_field_strategy(
        TITLE, TITLE.upper(), f"{TITLE}. Part 1", f"{TITLE}. Part 2", f"Erratum: {TITLE}", ""
    ),
    abstract=build_field_strategy(ABSTRACT, ""),
    authors=st.sampled_from([PAPER.authors, ()]),
    year=st.sampled_from([2015, 2016, 2020, None]),
    journal=build_field_strategy(PAPER.journal, ""),
    volume=build_field_strategy("12", ""),
    pages=build_field_strategy("221-8", ""),
    doi=st.sampled_from(["10.1000/a", ""]),
    pmid=st.sampled_from(["7", "8", "", ""]),
)
SIMILAR_RECORDS = st.dictionaries(st.integers(1, 30), SIMILAR_RECORD, max_size=12)


@seed(3)
@settings(max_examples=150, deadline=None, database=None)
@given(records=SIMILAR_RECORDS, first_new=st.integers(0, 30))
def test_pairs_are_unique_and_refer_to_cluster_roots(records, first_new):
    matches = find_duplicates(records, first_new)
    certain, possible = matches.certain, matches.possible
    duplicate_ids = {pair.second for pair in certain}
    assert len(certain) == len(duplicate_ids)
    assert len(possible) == len({(pair.first, pair.second) for pair in possible})
    assert duplicate_ids.isdisjoint(pair.second for pair in possible)
    for pair in certain + possible:
        assert pair.first < pair.second
        assert pair.second >= first_new
        assert pair.first not in duplicate_ids
        assert pair.reason.endswith(".")


@seed(3)
@settings(max_examples=300, deadline=None, database=None)
@given(records=SIMILAR_RECORDS, first_new=st.integers(0, 30))
def test_clusters_contain_no_conflicting_records(records, first_new):
    certain = find_duplicates(records, first_new).certain
    for root_id in {pair.first for pair in certain}:
        cluster = [records[root_id], *(records[pair.second] for pair in certain if pair.first == root_id)]
        for left, right in combinations(cluster, 2):
            assert {left.pmid, right.pmid} != {"7", "8"}
            assert {left.year, right.year} != {2015, 2020}
            assert {left.title, right.title} != {f"{TITLE}. Part 1", f"{TITLE}. Part 2"}
            assert {left.title, right.title} != {TITLE, f"Erratum: {TITLE}"}
