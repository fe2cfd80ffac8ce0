"""Section headings of structured abstracts."""

from desktop_screener.formats.sections import split_sections


def test_split_sections_distinguishes_headings_from_statistics():
    abstract = "Lead in. MATERIALS AND METHODS: A (95% CI: 1). OR: 2. Results: Ratio was 1: 2."
    assert split_sections(abstract) == [
        ("", "Lead in."),
        ("MATERIALS AND METHODS", "A (95% CI: 1). OR: 2."),
        ("Results", "Ratio was 1: 2."),
    ]
