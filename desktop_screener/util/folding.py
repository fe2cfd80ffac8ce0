"""Text folding: remove the differences of case, accents and punctuation between spellings of one text."""

import re
import unicodedata

_GREEK_LETTER_NAMES = {
    chr(code): f" {unicodedata.name(chr(code)).split()[-1].lower()} " for code in range(0x3B1, 0x3CA)
} | {"λ": " lambda "}  # Unicode spells it "lamda".
# Letters that have no Unicode decomposition to ASCII.
_TRANSLITERATIONS = _GREEK_LETTER_NAMES | {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
_SPECIAL_LETTER = re.compile(f"[{''.join(_TRANSLITERATIONS)}]")
_ACCENT_OR_SYMBOL = re.compile("[\u0300-\u036f®©]")
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO ", "KHMER", "MYANMAR")
_WORD = re.compile(r"\d+|[^\W\d_]+")

# The fast path for ASCII text: `bytes.translate` is several times faster than `_WORD.findall`.
_ASCII_SEPARATORS = bytes(code for code in range(128) if not chr(code).isalnum())
_ASCII_SEPARATORS_TO_SPACES = bytes.maketrans(_ASCII_SEPARATORS, b" " * len(_ASCII_SEPARATORS))
_ASCII_NUMBER = re.compile("([0-9][0-9]*)")  # `re` finds this faster than the equivalent `[0-9]+`.


def strip_accents(text: str) -> str:
    """Return `text` in NFKD form, without accents and without the symbols ™, ® and ©."""
    if text.isascii():
        return text
    return _ACCENT_OR_SYMBOL.sub("", unicodedata.normalize("NFKD", text.replace("™", "")))


def fold_text(text: str) -> str:
    """Return `text` case-folded, without accents, and with letters such as "ø" and "β" transliterated."""
    text = strip_accents(text).casefold()
    if text.isascii():
        return text
    return _SPECIAL_LETTER.sub(lambda match: _TRANSLITERATIONS[match[0]], text)


def split_words(text: str) -> list[str]:
    """Return the folded words of `text`. A run of digits is a separate word, so "Ki-67" equals "KI67"."""
    text = fold_text(text)
    if not text.isascii():
        return _WORD.findall(text)
    spaced_bytes = text.encode().translate(_ASCII_SEPARATORS_TO_SPACES)
    if spaced_bytes.translate(None, b" ").isalpha():
        return spaced_bytes.decode().split()
    return " ".join(_ASCII_NUMBER.split(spaced_bytes.decode())).split()


def fold_to_alphanumeric(text: str) -> str:
    """Return the folded words of `text`, concatenated without separators."""
    text = fold_text(text)
    if not text.isascii():
        return "".join(_WORD.findall(text))
    return text.encode().translate(None, _ASCII_SEPARATORS).decode()


def is_word_character(character: str) -> bool:
    """Return whether `character` is a letter, a number or a mark, such as a Devanagari vowel sign."""
    return unicodedata.category(character)[0] in "LNM"


def fold_character(character: str) -> str:
    """Return the replacement of `character` in a translation table that prepares text for `str.split`.

    A word character is case-folded and loses its accents, and any other character becomes a space. A
    character of a script that has no spaces between words is padded with spaces, so it becomes one token.
    Unlike `fold_text`, this does not transliterate, which would split Greek words into letter names.
    """
    if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
        return f" {character} "
    return "".join(
        part if is_word_character(part) else " "
        for part in unicodedata.normalize("NFKD", character).casefold()
        if not unicodedata.combining(part)
    )
