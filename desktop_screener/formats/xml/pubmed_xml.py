"""Read PubMed XML by converting it to the tags of PubMed's tagged format."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from desktop_screener.core.records import Field
from desktop_screener.formats.tagged import medline
from desktop_screener.formats.xml import stream
from desktop_screener.util.text import normalize_whitespace, strip_markup

SIGNATURE = re.compile(r"<(?:PubmedArticleSet|PubmedBookArticleSet|PubmedArticle|PubmedBookArticle)[\s>/]")

_MATHML = "{http://www.w3.org/1998/Math/MathML}"
# Relative to MedlineCitation or BookDocument.
_CITATION_PATHS = {
    "PMID": "PMID",
    "MedlineJournalInfo/MedlineTA": "TA",
    "MedlineJournalInfo/Country": "PL",
    "KeywordList/Keyword": "OT",
    "ChemicalList/Chemical/NameOfSubstance": "RN",
    "CoiStatement": "COIS",
}
_DATE_PATHS = ("Journal/JournalIssue/PubDate", "ContributionDate", "Book/PubDate")
# Relative to Article or BookDocument.
_ARTICLE_PATHS = {
    "ArticleTitle": "TI",
    "VernacularTitle": "TT",
    "Journal/Title": "JT",
    "Journal/ISSN": "IS",
    "Journal/JournalIssue/Volume": "VI",
    "Journal/JournalIssue/Issue": "IP",
    "Book/BookTitle": "BTI",
    "Book/Publisher/PublisherName": "PB",
    "Book/Publisher/PublisherLocation": "PL",
    "Book/Isbn": "ISBN",
    "Language": "LA",
    "PublicationTypeList/PublicationType": "PT",
    "PublicationType": "PT",
    "Abstract/CopyrightInformation": "CI",
    "AuthorList/Author/AffiliationInfo/Affiliation": "AD",
    "DataBankList/DataBank/AccessionNumberList/AccessionNumber": "SI",
    "GrantList/Grant/GrantID": "GR",
}


def read_entries(lines: Iterable[str]) -> Iterator[list[Field]]:
    """Yield the RIS fields of each article or book chapter."""
    for element in stream.iterate_elements(lines, ("PubmedArticle", "PubmedBookArticle")):
        yield medline.translate_entry(list(_extract_fields(element)))


def _extract_fields(element: Element) -> Iterator[Field]:
    citation = _find_child(element, "MedlineCitation", "BookDocument")
    article = _find_child(citation, "Article")
    for parent, paths in ((citation, _CITATION_PATHS), (article, _ARTICLE_PATHS)):
        yield from (
            (tag, _extract_text(child)) for path, tag in paths.items() for child in _find_all(parent, path)
        )
    yield "AB", _extract_abstract(article.find("Abstract"))
    yield from (("OAB", _extract_abstract(child)) for child in citation.findall("OtherAbstract"))
    yield from _extract_authors(article)
    dates = [date for path in _DATE_PATHS for date in _find_all(article, path)]
    if dates:
        yield "DP", " ".join(map(_extract_text, dates[0]))
    for pages in article.findall("Pagination"):
        page_range = filter(None, map(pages.findtext, ("StartPage", "EndPage")))
        yield "PG", pages.findtext("MedlinePgn") or "-".join(page_range)
    # The path is exact because the list of references holds the DOIs of other papers.
    identifiers = [match for child in element for match in _find_all(child, "ArticleIdList/ArticleId")]
    for identifier in (*identifiers, *article.findall("ELocationID")):
        id_type = identifier.get("IdType") or identifier.get("EIdType")
        if id_type == "pmc":
            yield "PMC", _extract_text(identifier)
        elif id_type != "pubmed" and identifier.get("ValidYN") != "N" and _extract_text(identifier):
            yield "AID", f"{_extract_text(identifier)} [{id_type}]"
    for heading in _find_all(citation, "MeshHeadingList/MeshHeading"):
        yield "MH", "/".join(map(_format_mesh_name, heading))
    for notice in _find_all(citation, "CommentsCorrectionsList/CommentsCorrections"):
        if (notice_type := notice.get("RefType", "Notice")) != "Cites":
            yield notice_type, notice.findtext("RefSource", "")


def _format_mesh_name(element: Element) -> str:
    """Return a descriptor or qualifier, with MEDLINE's asterisk if it is a major topic."""
    name = _extract_text(element)
    return f"*{name}" if element.get("MajorTopicYN") == "Y" else name


def _find_all(parent: Element, path: str) -> list[Element]:
    """Return `parent.findall(path)`, using the fast path that `findall` has only for a single name."""
    elements = [parent]
    for name in path.split("/"):
        if len(elements) == 1:
            elements = elements[0].findall(name)
        else:
            elements = [child for element in elements for child in element.findall(name)]
    return elements


def _find_child(parent: Element, *names: str) -> Element:
    """Return the first child with one of `names`, or `parent` if the document omits that level."""
    return next((child for child in parent if child.tag in names), parent)


def _extract_authors(article: Element) -> Iterator[Field]:
    for authors in article.findall("AuthorList") or article.findall("Book/AuthorList"):
        for author in authors:
            if (group := author.find("CollectiveName")) is not None:
                yield "CN", _extract_text(group)
            elif author.get("ValidYN") != "N":
                given_name = author.findtext("ForeName") or author.findtext("Initials")
                name = ", ".join(
                    filter(None, (author.findtext("LastName"), given_name, author.findtext("Suffix")))
                )
                yield "FED" if authors.get("Type") == "editors" else "FAU", name


def _extract_abstract(abstract: Element | None) -> str:
    if abstract is None:
        return ""
    sections = []
    for section in abstract.findall("AbstractText"):
        label = section.get("Label", "UNLABELLED")
        text = _extract_text(section)
        sections.append(text if label == "UNLABELLED" else f"{label}: {text}")
    return " ".join(sections)


def _extract_text(element: Element) -> str:
    if not len(element):
        return normalize_whitespace(element.text or "")
    for descendant in element.iter():
        if descendant.tag == "sup" and not len(descendant):
            descendant.text = f"<sup>{descendant.text or ''}</sup>"
        elif descendant.tag.startswith(_MATHML):
            # Whitespace inside a formula is only indentation.
            descendant.text = (descendant.text or "").strip()
            for child in descendant:
                child.tail = None
    return strip_markup("".join(element.itertext()))
