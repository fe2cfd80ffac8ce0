"""Damaged exports give the right records, or a message that names the file and the line."""

import os
import random
from functools import partial
from io import BytesIO

import openpyxl
import pytest

from desktop_screener.formats.read_warnings import MAX_WARNINGS_PER_FILE
from tests.helpers.commands import invoke_command
from tests.helpers.damaged_exports import TEMPLATES, build_export, read_titles_and_messages

TITLES = ["Ants at dawn", "Bees at noon", "Cats at dusk"]
OTHER_TITLES = ["Dogs in rain", "Eels in mud"]
TRIAL_COUNT = int(os.environ.get("DAMAGE_TRIAL_COUNT", "12"))
CSV_HEADER = "Title,Abstract,Year\n"
LINE_FORMATS = ["ris", "pubmed", "wos", "ovid", "endnote", "bibtex", "csv"]


@pytest.fixture
def read_export(tmp_path):
    return partial(read_titles_and_messages, tmp_path / "export.txt")


def get_line_number(text, offset):
    return text.count("\n", 0, offset) + 1


@pytest.mark.parametrize("name", TEMPLATES)
def test_intact_export_has_no_message(read_export, name):
    text, _ = build_export(name, TITLES)
    assert read_export(text) == read_export(text.rstrip()) == (TITLES, [])
    if name != "json":
        assert read_export(text * 2) == (TITLES * 2, [])


@pytest.mark.parametrize("name", TEMPLATES)
def test_cut_or_splice_never_loses_record_silently(read_export, name):
    rng = random.Random(20)
    text, record_texts = build_export(name, TITLES)
    other_text, other_record_texts = build_export(name, OTHER_TITLES)
    for _ in range(TRIAL_COUNT):
        start, end = sorted(rng.sample(range(len(TEMPLATES[name].header), len(text)), 2))
        head = text[:start]
        for damaged_text in (head, head + text[end:], head + other_text, f"{head}\n{other_text}"):
            titles, messages = read_export(damaged_text)
            intact_titles = [
                title
                for title, record_text in (record_texts | other_record_texts).items()
                if record_text in damaged_text
            ]
            assert all("export.txt" in message for message in messages)
            assert messages or set(intact_titles) <= set(titles), damaged_text


@pytest.mark.parametrize("name", TEMPLATES)
@pytest.mark.parametrize("last_text", ["Cats at d", "Small an"])
def test_cut_inside_last_record_names_line(read_export, name, last_text):
    text, _ = build_export(name, TITLES)
    _, messages = read_export(text[: text.rindex(last_text) + len(last_text)])
    assert len(messages) == 1
    assert "export.txt, line " in messages[0]


@pytest.mark.parametrize(
    "text",
    ["PMID- 1\nSTAT- MEDLINE\nTI  - Ants\nFAU - As", "@article{a,\n author = {A. {Ash} and B. {Birch}"],
)
def test_cut_inside_first_record_names_line(read_export, text):
    _, [message] = read_export(text)
    assert "export.txt, line " in message
    assert "cut short" in message


@pytest.mark.parametrize(("name", "last_line"), [("ris", "ER  -"), ("wos", "ER\n"), ("pubmed", "SO  -")])
def test_record_without_last_line_is_reported_before_next_export(read_export, name, last_line):
    text, _ = build_export(name, TITLES)
    other_text = build_export(name, OTHER_TITLES)[0]
    titles, [message] = read_export(text[: text.rindex(last_line)] + other_text)
    assert titles == TITLES + OTHER_TITLES
    assert f"the record before this line has no {last_line[:2]}" in message


@pytest.mark.parametrize("name", LINE_FORMATS)
def test_stray_text_names_line(read_export, name):
    text, record_texts = build_export(name, TITLES)
    offset = text.index(record_texts[TITLES[1]])
    titles, [message] = read_export(f"{text[:offset]}Moths at night\n\n{text[offset:]}")
    assert titles == TITLES
    assert message.startswith(f"Warning: export.txt, line {get_line_number(text, offset)}: ")
    assert "“Moths at night”" in message


@pytest.mark.parametrize("name", LINE_FORMATS)
@pytest.mark.parametrize(
    "encodings", [("utf-16", "utf-8"), ("utf-8", "utf-16"), ("cp1252", "utf-8"), ("utf-8-sig", "cp1252")]
)
def test_two_encodings_name_line(read_export, name, encodings):
    text, _ = build_export(name, ["Café society", "Naïve bees"])
    _, messages = read_export(b"".join(text.encode(encoding) for encoding in encodings))
    assert "export.txt, line " in messages[0]


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("cp1250", "Wpływ ćwiczeń na sen"),
        ("cp1250", "Vliv cvičení na spánek u starších dospělých"),
        ("iso8859-2", "Jakość snu u osób starszych mieszkających w środowisku"),
        ("iso8859-2", "Vliv cvičení na spánek u starších dospělých"),
        ("cp1251", "Влияние упражнений на сон"),
        ("koi8-r", "Влияние упражнений на сон"),
        ("cp1253", "Η επίδραση της άσκησης στον ύπνο"),
        ("gbk", "运动对老年人睡眠的影响"),
        ("cp950", "運動對老年人睡眠的影響"),
        ("cp932", "高齢者の睡眠に対する運動の効果"),
        ("euc_jp", "高齢者の睡眠に対する運動の効果"),
        ("cp949", "운동이 노인의 수면에 미치는 영향"),
        ("utf-16-le", "Café"),
        ("utf-16-be", "Café"),
        ("cp1252", "Effects of walking on sleep in Horký; adults"),
        ("cp1252", "Lýðheilsa og svefn á Íslandi"),
        *[("cp1252", title) for title in ("naïve", "Ibáñez", "è vero", "£5", "São Paulo", "Sørensen")],
    ],
)
def test_short_file_is_decoded(read_export, encoding, title):
    assert read_export(f"Title,Abstract\n{title},b\n".encode(encoding)) == ([title], [])


@pytest.mark.parametrize("title", ["Yaşlı bireylerde uyku kalitesi", "Sleep in Şanlıurfa"])
def test_turkish_code_page_is_reported(read_export, title):
    _, [warning] = read_export(f"Title,Abstract\nAnts,a\n{title},b\n".encode("cp1254"))
    assert "line 3: this line looks like Turkish in Windows-1254" in warning


def test_cut_inside_character_names_line(read_export):
    _, [message] = read_export(f"{CSV_HEADER}Café,Small,2019\nCafé".encode()[:-1])
    assert "export.txt, line 3: its text is cut short" in message


@pytest.mark.parametrize(
    ("rows", "expected_titles", "expected_message"),
    [
        ("Ants,Small\nand busy,2019\n", ["Ants"], "Lines 2 to 3 were read as one record"),
        ("Ants,Small\nand\nbusy,2019\n", ["Ants"], "Lines 2 to 4 were read as one record"),
        ("Ants,Small\nCats,Soft\n", ["Ants", "Cats"], "a row has 2 cells but the header has 3"),
        ("Ants at\ndawn,Small,2019\n", ["Ants at", "dawn"], "a row has 1 cell but"),
        ("Ants,Small, busy,\n", ["Ants"], "a row has 4 cells but the header has 3"),
    ],
)
def test_irregular_row_names_line(read_export, rows, expected_titles, expected_message):
    titles, messages = read_export(f"{CSV_HEADER}{rows}Bees,Striped,2021\n")
    assert titles == [*expected_titles, "Bees"]
    assert messages[0].startswith("Warning: export.txt, line 2: ")
    assert expected_message in messages[0]


@pytest.mark.parametrize(
    ("header", "state", "cause"),
    [(["Paper", "Text"], "visible", "has no header"), (["Title", "Abstract"], "hidden", "is hidden")],
)
def test_skipped_sheet_is_named(read_export, header, state, cause):
    workbook = openpyxl.Workbook()
    sheet = workbook.create_sheet("Embase")
    sheet.sheet_state = state
    workbook.create_sheet("Empty")
    for row in (["Title", "Abstract"], ["Ants", "Small"]):
        workbook.active.append(row)
    for row in (header, ["Bees", "Striped"]):
        sheet.append(row)
    buffer = BytesIO()
    workbook.save(buffer)
    titles, [message] = read_export(buffer.getvalue())
    assert titles == ["Ants"]
    assert f"export.txt, line 1: the sheet “Embase” was skipped, because it {cause}" in message


def test_import_command_prints_bounded_warnings_to_standard_error(tmp_path):
    path = tmp_path / "cut.ris"
    path.write_text((build_export("ris", TITLES)[0] + "Moths at night\n") * 20)
    result = invoke_command("import", tmp_path / "review.screen", path)
    *warnings, last_line = result.stderr.splitlines()
    assert result.exit_code == 0
    assert "Warning" not in result.stdout
    assert len(warnings) == MAX_WARNINGS_PER_FILE
    assert warnings[0] == "Warning: cut.ris, line 22: the text “Moths at night” belongs to no record."
    assert last_line == "Warning: cut.ris: 15 more not shown."
