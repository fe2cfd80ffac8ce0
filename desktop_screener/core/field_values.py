"""Normalization of languages and publication types, which databases spell differently."""

import re

# ISO 639-1 and 639-2 codes of the languages that are frequent in bibliographic databases.
_LANGUAGE_CODES = {
    "Arabic": "ar ara",
    "Chinese": "zh chi zho",
    "Czech": "cs cze ces",
    "Danish": "da dan",
    "Dutch": "nl dut nld",
    "English": "en eng",
    "Finnish": "fi fin",
    "French": "fr fre fra",
    "German": "de ger deu",
    "Hungarian": "hu hun",
    "Italian": "it ita",
    "Japanese": "ja jpn",
    "Korean": "ko kor",
    "Norwegian": "no nor",
    "Persian": "fa per fas",
    "Polish": "pl pol",
    "Portuguese": "pt por",
    "Russian": "ru rus",
    "Spanish": "es spa",
    "Swedish": "sv swe",
    "Turkish": "tr tur",
}
_LANGUAGES_BY_ALIAS = {
    alias: name for name, codes in _LANGUAGE_CODES.items() for alias in (name.lower(), *codes.split())
}
_CODE_LENGTH = 3
_REGION_PATTERN = re.compile(r"[-_][a-z]{2}$")


def split_languages(text: str) -> list[str]:
    """Return the languages in `text`, with known codes, such as "eng" and "en-US", replaced by names."""
    languages = []
    for item in filter(None, map(str.strip, re.split(r"[;,/\n]", text))):
        aliases = [_REGION_PATTERN.sub("", word) for word in item.lower().split()]
        if any(alias in _LANGUAGES_BY_ALIAS for alias in aliases) and all(
            alias in _LANGUAGES_BY_ALIAS or len(alias) == _CODE_LENGTH for alias in aliases
        ):
            languages += [_LANGUAGES_BY_ALIAS.get(alias, alias) for alias in aliases]
        else:
            languages.append(item)
    return languages


def split_publication_types(text: str) -> list[str]:
    """Return the publication types in `text`, which line breaks or semicolons separate."""
    return list(filter(None, map(str.strip, re.split(r"[;\n]", text))))
