"""Reading PubMed XML and EndNote XML."""

import pytest

from desktop_screener.core.errors import FileError
from tests.helpers.format_samples import FULL_PUBMED_XML, SHORT_ENDNOTE_XML, SHORT_RECORD

INVALID_DOCUMENTS = {
    "truncated": (FULL_PUBMED_XML.partition("<AuthorList")[0], "line 11: the XML is damaged or cut short"),
    "second_document": (
        FULL_PUBMED_XML + FULL_PUBMED_XML.replace("</Volume>", ""),
        "line 28: the XML is damaged",
    ),
    "entity": ('<!DOCTYPE a [<!ENTITY b SYSTEM "other.txt">]>\n<PubmedArticleSet/>', "line 1: .* entities"),
    "empty": ("<PubmedArticleSet></PubmedArticleSet>", "holds no records"),
    "deep_nesting": ("<xml><records><record>" + "<a>" * 50_000, "nested more than 200 levels"),
}


@pytest.mark.parametrize("name", INVALID_DOCUMENTS)
def test_read_xml_error_names_cause(read_records, name):
    text, message = INVALID_DOCUMENTS[name]
    with pytest.raises(FileError, match=f"export.txt.*{message}"):
        read_records(text)


def test_read_endnote_xml_replaces_control_character(read_records):
    assert read_records(SHORT_ENDNOTE_XML.replace("Small and", "Small\x0band")) == [SHORT_RECORD]
