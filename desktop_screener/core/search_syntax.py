"""The parser of search queries. NOT binds tightest, then AND (which may be omitted), then OR."""

import re
from collections import deque
from dataclasses import dataclass

from desktop_screener.core.errors import ScreenerError

FIELDS = ("title", "abstract", "author", "journal", "keyword", "tag", "note", "year")
WORD_PATTERN = re.compile(r"[^\W_]+")
MAX_YEAR = 9999
_MAX_TOKENS = 500
_MAX_DEPTH = 30
_DOI = r'(?:doi:|https?://[\w.]+/)?(?P<doi>10\.\d{4,9}[.\d]*/(?:[^\s()"]|\([^\s()"]*\))+)'
_DOI_PATTERN = re.compile(_DOI, re.IGNORECASE)
_TOKEN_PATTERN = re.compile(
    rf'{_DOI}|(?:{"|".join(FIELDS)}):|(?P<unknown_field>[a-z]+:)(?=[\w"(])|"[^"]*(?:"\*?)?|[()]|[^\s()"]+',
    re.IGNORECASE,
)
_YEARS_PATTERN = re.compile(r"(\d{4})|(\d{4})?\.\.(\d{4})?")
_MISPLACED_WILDCARD_PATTERN = re.compile(r"\*.*[^\W_]")
_QUOTE_TRANSLATION = str.maketrans("“”„", '"""')


class QuerySyntaxError(ScreenerError):
    """A search query is malformed."""


@dataclass(frozen=True)
class Term:
    """A word or phrase in `field`, or in any text if that is "". `is_prefix` applies to its last word."""

    text: str
    field: str
    is_prefix: bool


@dataclass(frozen=True)
class YearRange:
    """An inclusive range of publication years."""

    first_year: int
    last_year: int


@dataclass(frozen=True)
class Not:
    """The complement of `operand`."""

    operand: Expression


@dataclass(frozen=True)
class And:
    """The intersection of `operands`."""

    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Or:
    """The union of `operands`."""

    operands: tuple[Expression, ...]


type Expression = Term | YearRange | Not | And | Or


def parse_query(text: str) -> Expression | None:
    """Return the syntax tree of `text`, or None if it is blank. Raise `QuerySyntaxError` if malformed."""
    if not text.strip():
        return None
    tokens = _split_tokens(text)
    if not tokens:
        raise QuerySyntaxError("The query has no letters or digits.")
    if len(tokens) > _MAX_TOKENS:
        raise QuerySyntaxError(
            f"The query has {len(tokens)} terms and operators; the limit is {_MAX_TOKENS}."
        )
    parser = _Parser(tokens)
    expression = parser.parse_disjunction("", 0)
    if parser.tokens:
        raise QuerySyntaxError("A closing parenthesis has no opening one.")
    return expression


def list_positive_terms(expression: Expression | None, *, is_negated: bool = False) -> list[Term]:
    """Return the terms of `expression` that are under an even number of NOT operators."""
    match expression:
        case Term() if not is_negated:
            return [expression]
        case Not(operand):
            return list_positive_terms(operand, is_negated=not is_negated)
        case And(operands) | Or(operands):
            return [term for item in operands for term in list_positive_terms(item, is_negated=is_negated)]
        case _:
            return []


def _split_tokens(text: str) -> list[str]:
    """Return the tokens of `text`, without free-standing punctuation, such as the dash of a pasted title."""
    tokens = []
    for match in _TOKEN_PATTERN.finditer(text.translate(_QUOTE_TRANSLATION)):
        token = match[0]
        if match["unknown_field"]:
            raise QuerySyntaxError(f"“{token}” is not a field. The fields are {', '.join(FIELDS)}.")
        if token[0] in '()"' or WORD_PATTERN.search(token):
            tokens.append(token)
    return tokens


class _Parser:
    """A recursive descent parser. `field` is the enclosing field, and `depth` the nesting depth."""

    def __init__(self, tokens: list[str]) -> None:
        self.tokens = deque(tokens)
        self._previous_token = ""

    def parse_disjunction(self, field: str, depth: int) -> Expression:
        operands = [self._parse_conjunction(field, depth)]
        while self._accept_token("OR"):
            operands.append(self._parse_conjunction(field, depth))
        return Or(tuple(operands)) if len(operands) > 1 else operands[0]

    def _parse_conjunction(self, field: str, depth: int) -> Expression:
        operands = [self._parse_operand(field, depth)]
        while self.tokens and self.tokens[0] not in ("OR", ")"):
            self._accept_token("AND")
            operands.append(self._parse_operand(field, depth))
        return And(tuple(operands)) if len(operands) > 1 else operands[0]

    def _parse_operand(self, field: str, depth: int) -> Expression:
        if depth > _MAX_DEPTH:
            raise QuerySyntaxError(f"The query is nested more than {_MAX_DEPTH} levels deep.")
        if not self.tokens or self.tokens[0] in ("AND", "OR", ")"):
            position = (
                f"after “{self._previous_token}”" if self._previous_token else f"before “{self.tokens[0]}”"
            )
            raise QuerySyntaxError(f"A search term is missing {position}.")
        token = self._previous_token = self.tokens.popleft()
        if token == "NOT":
            return Not(self._parse_operand(field, depth + 1))
        if token == "(":
            expression = self.parse_disjunction(field, depth + 1)
            if not self._accept_token(")"):
                raise QuerySyntaxError("A closing parenthesis is missing.")
            return expression
        if token.endswith(":") and token[:-1].lower() in FIELDS:
            return self._parse_operand(token[:-1].lower(), depth + 1)
        return _parse_years(token) if field == "year" else _parse_term(token, field)

    def _accept_token(self, token: str) -> bool:
        """Consume the next token if it equals `token`, and return whether it did."""
        if not self.tokens or self.tokens[0] != token:
            return False
        self._previous_token = self.tokens.popleft()
        return True


def _parse_years(token: str) -> YearRange:
    match = _YEARS_PATTERN.fullmatch(token)
    if not match:
        raise QuerySyntaxError(f"year: takes a year or a range such as 2010..2016, not “{token}”.")
    years = YearRange(int(match[1] or match[2] or 0), int(match[1] or match[3] or MAX_YEAR))
    if years.first_year > years.last_year:
        raise QuerySyntaxError(f"The year range {token} ends before it starts.")
    return years


def _parse_term(token: str, field: str) -> Term:
    if match := _DOI_PATTERN.fullmatch(token):
        return Term(match["doi"], field, is_prefix=True)
    is_quoted = token.startswith('"')
    if is_quoted and token.count('"') == 1:
        raise QuerySyntaxError(f"The closing quotation mark is missing after {token}")
    if not WORD_PATTERN.search(token):
        raise QuerySyntaxError(f"The phrase {token} has no letters or digits.")
    if _MISPLACED_WILDCARD_PATTERN.search(token):
        raise QuerySyntaxError(f"* can only end a word or a phrase, unlike in “{token}”.")
    if token.startswith("-") and token[1].isalpha():
        raise QuerySyntaxError(f"To leave out a word, write NOT {token[1:]} instead of {token}.")
    is_prefix = "*" in token or not (is_quoted or field == "tag")
    return Term(token.strip('"* '), field, is_prefix)
