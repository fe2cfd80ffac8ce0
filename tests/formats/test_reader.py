"""Format detection, encodings, limits and errors that apply to all formats."""

import time
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_screener.core.errors import FileError
from desktop_screener.formats import reader
from desktop_screener.formats.reader import RecordReader
from tests.helpers import format_samples as samples

FULL_TEXTS = {"ris": samples.FULL_RIS, "medline": samples.FULL_MEDLINE, "xml": samples.FULL_PUBMED_XML}
SHORT_TEXTS = {
    "bibtex": samples.SHORT_BIBTEX,
    "endnote_tagged": samples.SHORT_ENDNOTE_TAGGED,
    "wos": samples.SHORT_WOS,
    "endnote_xml": samples.SHORT_ENDNOTE_XML,
}
MINIMAL_TEXTS = {
    "RIS": "TY  - JOUR\nTI  - Ants\nER  - \n",
    "PubMed": "PMID- 1\nTI  - Ants\n",
    "EndNote tagged": "%0 Journal Article\n%T Ants\n",
    "Web of Science": "PT J\nTI Ants\nER\n",
    "Ovid": "<1>\nVN  - Ovid Technologies\nTI  - Ants\n",
    "BibTeX": "@article{a,\n title = {Ants}\n}\n",
}
# Each function saves two copies of a text as one file.
SAVE_VARIANTS = {
    "lf": lambda text: f"{text}\n{text}",
    "blank_lines": lambda text: f"\n\n{text}\n\n\n{text}\n\n",
    "crlf": lambda text: f"{text}\n{text}".replace("\n", "\r\n"),
    "cr": lambda text: f"{text}\n{text}".replace("\n", "\r"),
    "doubled_cr": lambda text: f"{text}\n{text}".replace("\n", "\r\r\n"),
    "trailing_spaces": lambda text: f"{text}\n{text}".replace("\n", "  \n"),
    "typographic_dashes": lambda text: f"{text}\n{text}".replace("  - ", "\xa0 – "),
    "byte_order_marks": lambda text: f"\ufeff{text}\ufeff{text}",
    "utf16": lambda text: f"{text}\n{text}".encode("utf-16"),
    "cp1252": lambda text: f"{text}\n{text}".encode("cp1252"),
}
# A parser with quadratic run time would need minutes for these. The first title in each is "Ants".
PATHOLOGICAL_TEXTS = {
    "doi_prefixes": "TY  - JOUR\nTI  - Ants\nDO  - " + "10.1111." * 30_000,
    "angle_brackets": "TY  - JOUR\nTI  - Ants\nAB  - " + "<" * 900_000,
    "continuation_lines": "TY  - JOUR\nTI  - Ants\nAB  - a\n" + "b\n" * 100_000,
    "spaces": "@article{a,\ntitle = {Ants},\nauthor = {a~b},\npages = {1~2}}".replace("~", " " * 200_000),
    "repeated_fields": "@article{a,title={Ants}," + "a={b}," * 20_000 + "}",
}


def read_file(path):
    return [record for record, _ in RecordReader(path).read_entries()]


@pytest.mark.parametrize("name", FULL_TEXTS)
@pytest.mark.parametrize("variant", SAVE_VARIANTS)
def test_reader_keeps_every_attribute_of_resaved_file(read_records, name, variant):
    assert read_records(SAVE_VARIANTS[variant](FULL_TEXTS[name])) == [samples.FULL_RECORD] * 2


@pytest.mark.parametrize("name", SHORT_TEXTS)
@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("separator", ["\n", "\ufeff"])
def test_reader_reads_concatenated_files(read_records, name, line_ending, separator):
    text = separator.join([SHORT_TEXTS[name]] * 2).replace("\n", line_ending)
    assert read_records(text) == [samples.SHORT_RECORD] * 2


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le"])
def test_reader_detects_encoding_from_last_record(read_records, encoding):
    # The ASCII part is longer than the 200,000 bytes that chardet examines by default.
    text = f"TY  - JOUR\nAB  - {'Sleep ' * 1000}\nER  - \n" * 50 + "TY  - JOUR\nTI  - Café society\nER  - \n"
    assert read_records(text.encode(encoding))[-1].title == "Café society"


@pytest.mark.parametrize("text", [*MINIMAL_TEXTS.values(), "Title,Abstract\nAnts,\n"])
def test_reader_skips_many_leading_blank_lines(read_records, text):
    assert [record.title for record in read_records("\n" * 140_000 + text)] == ["Ants"]


@pytest.mark.parametrize(("first_name", "second_name"), list(permutations(MINIMAL_TEXTS, 2)))
def test_reader_rejects_two_formats_in_one_file(read_records, first_name, second_name):
    with pytest.raises(FileError, match=rf"line \d: {second_name} records follow {first_name} ones"):
        read_records(MINIMAL_TEXTS[first_name] + MINIMAL_TEXTS[second_name])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        pytest.param("<!DOCTYPE html><html><body>Session expired</body></html>", "web page", id="html"),
        pytest.param(" \n\n", "empty", id="blank"),
        pytest.param(bytes(range(256)) * 4, "not a text file", id="binary"),
        pytest.param(b"\xd0\xcf\x11\xe0" + bytes(100), "no readable Excel workbook", id="xls"),
        pytest.param("Dear colleague, the search is attached.", "not recognised", id="prose"),
        pytest.param(
            "\nReport\nTitle\n  Ants\nAuthors\n  Ash A\nAbstract\n  Small\n", "not recognised", id="report"
        ),
        pytest.param("\n<records><record><name>Ants</name></record></records>", "not recognised", id="xml"),
        pytest.param(
            '\n```\n[{"title": "Ants", "year": 1},\n{"title": "Bees", "year": 2}]\n```\n',
            "not recognised",
            id="markdown",
        ),
        pytest.param(
            samples.FULL_RIS + samples.FULL_MEDLINE,
            "line 26: PubMed records follow RIS",
            id="ris_then_medline",
        ),
        pytest.param(
            samples.FULL_MEDLINE + samples.FULL_RIS,
            "line 23: RIS records follow PubMed",
            id="medline_then_ris",
        ),
        pytest.param(
            "TY  - JOUR\nAB  - " + "long " * 300_000, "record 1 has a field of over", id="long_field"
        ),
        pytest.param(
            "TY  - JOUR\nTI  - Otters\nER  - \n" * 230 + "TY  - JOUR\nAB  - " + "long " * 300_000,
            "record 231 has a field of over",
            id="long_field_in_later_batch",
        ),
    ],
)
def test_reader_error_names_file_and_cause(read_records, content, message):
    with pytest.raises(FileError, match=f"export.txt.*{message}"):
        read_records(content)


@pytest.mark.parametrize("text", [MINIMAL_TEXTS["RIS"] * 3, "Title,Abstract\nA,a\nB,b\nC,c\n"])
def test_reader_rejects_too_many_records(read_records, monkeypatch, text):
    monkeypatch.setattr(reader, "MAX_RECORDS", 2)
    with pytest.raises(FileError, match="more than 2 records"):
        read_records(text)


@pytest.mark.parametrize("name", PATHOLOGICAL_TEXTS)
def test_reader_is_fast_on_pathological_input(read_records, name):
    start_time = time.process_time()
    assert read_records(PATHOLOGICAL_TEXTS[name])[0].title == "Ants"
    assert time.process_time() - start_time < 5


def test_reader_rejects_many_stray_quotes_quickly(read_records):
    start_time = time.process_time()
    with pytest.raises(FileError, match="a quotation mark is never closed"):
        read_records("Title,Abstract\n" + 'a","b\n' * 20_000)
    assert time.process_time() - start_time < 5


@pytest.mark.parametrize(
    "text",
    [*FULL_TEXTS.values(), *SHORT_TEXTS.values(), samples.TABLE_CSV],
    ids=[*FULL_TEXTS, *SHORT_TEXTS, "csv"],
)
@given(data=st.data(), length=st.integers(0, 60), noise=st.text(max_size=9))
def test_reader_raises_only_file_error_on_corrupt_text(read_records, text, data, length, noise):
    start = data.draw(st.integers(0, len(text)))
    try:
        read_records(text[:start] + noise + text[start + length :])
    except FileError as error:
        assert "export.txt" in str(error)
