"""Links between publications and records."""

import pytest

from desktop_screener.core.records import Record
from desktop_screener.evaluation.impact.linking import (
    add_manual_link,
    copy_manual_links,
    link_publications,
    remove_link,
    search_linkable_records,
)
from desktop_screener.evaluation.meta_analysis.studies import (
    EffectSize,
    Outcome,
    PoolingMethod,
    Publication,
    Review,
    StudyResult,
)


def create_review(*publications):
    results = (StudyResult("A", EffectSize(1, 1)),)
    outcome = Outcome(name="Pain", results=results, measure="Effect", method=PoolingMethod.IV_FIXED)
    return Review(source="studies.csv", outcomes=(outcome,), publications=publications)


def test_link_publications_ignores_title_when_identifiers_conflict():
    records = [Record("Sleep", doi="10.1000/b"), Record("SLEEP."), Record("Other", doi="10.1000/A")]
    links = link_publications([Publication("A", title="Sleep", doi="10.1000/a")], records)
    assert {link.position: link.matched_field for link in links} == {2: "title", 3: "DOI"}


@pytest.mark.parametrize(
    ("query", "expected"), [("otter 2001", ["Otter diet"]), ("", ["Otter diet", "Otter dens"])]
)
def test_search_linkable_records_matches_all_words_up_to_limit(query, expected):
    records = [Record(year=2001), Record("Otter diet", year=2001), Record("Otter dens"), Record("Voles")]
    assert [record.title for record in search_linkable_records(records, query, limit=2)] == expected


def test_remove_link_removes_all_publications_that_match_record():
    unrelated = Publication("A", title="Diet")
    review = create_review(Publication("A", title="Sleep"), Publication("A", pmid="1"), unrelated)
    links = link_publications(review.publications, [Record("Sleep", pmid="1"), Record("Diet")])
    assert remove_link(review, links[0], links).publications == (unrelated,)


def test_copy_manual_links_keeps_only_manual_links_of_remaining_studies():
    previous = create_review(Publication("A", title="Automatic"))
    previous = add_manual_link(previous, "A", Record("Sleep"))
    previous = add_manual_link(previous, "Removed", Record("Diet"))
    expected = (Publication("A", title="Sleep", is_manual=True),)
    assert copy_manual_links(previous, create_review()).publications == expected
