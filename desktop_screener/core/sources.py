"""The types of source that records are imported from."""

from enum import StrEnum


class SourceType(StrEnum):
    """Where the records of an import came from. The values are stored."""

    DATABASE = "database"
    REGISTER = "register"
    CITATIONS = "citations"
    WEBSITE = "website"
    ORGANISATION = "organisation"
    # Records that the reviewer knew to be includes or excludes.
    KNOWN = "known"
    # An export, from this or another screening tool, of records that the project already has.
    EXPORT = "export"

    @property
    def is_search(self) -> bool:
        """Whether the source identifies records."""
        return self not in (SourceType.KNOWN, SourceType.EXPORT)

    @property
    def is_other_method(self) -> bool:
        """Whether PRISMA 2020 counts the source under other methods."""
        return self in (SourceType.CITATIONS, SourceType.WEBSITE, SourceType.ORGANISATION)
