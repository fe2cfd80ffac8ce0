"""Recognize the section headings of a structured abstract."""

import re

_HEADING_WORD = (
    r"(?:Abstract|Aims?|Analysis|Background|Conclusions?|Context|Design|Discussion|Findings|Funding"
    r"|Importance|Implications|Interpretation|Interventions?|Introduction|Limitations|Materials?"
    r"|Measurements|Methodology|Methods?|Objectives?|Outcomes?|Participants|Patients|Purpose|Rationale"
    r"|Results?|Settings?|Significance|Subjects|Summary|Main [Oo]utcome [Mm]easures?|Main [Rr]esults"
    r"|Data [Ss]ources|Study [Dd]esign|Search [Mm]ethods|Selection [Cc]riteria|Trial [Rr]egistration"
    r"|Principal [Ff]indings|Authors' [Cc]onclusions)"
)
_KNOWN_HEADING = rf"{_HEADING_WORD}(?:(?:, and |, | and | & |/)(?i:{_HEADING_WORD}|relevance)){{0,3}}"
_UPPERCASE_HEADING = r"AIMS?|[A-Z]{4}[A-Z ,/&'()-]{0,60}|(?:AIMS?|KEY)[ /][A-Z ,/&'()-]{2,60}"
_HEADING = re.compile(rf"(?:^|(?<=[.?!)\]%:] ))({_KNOWN_HEADING}|{_UPPERCASE_HEADING}) ?:\s*")
_BARE_HEADING = re.compile(_KNOWN_HEADING, re.IGNORECASE)


def add_heading_colon(line: str) -> str:
    """Append a colon to `line` if it is only a heading, so that it stays one when lines are joined."""
    return f"{line}:" if len(line) < 50 and _BARE_HEADING.fullmatch(line) else line


def split_sections(abstract: str) -> list[tuple[str, str]]:
    """Return the heading and text of each section. Text before the first heading has an empty heading."""
    parts = ["", *_HEADING.split(abstract)]
    return [
        (heading, text.strip())
        for heading, text in zip(parts[::2], parts[1::2], strict=True)
        if heading or text
    ]
