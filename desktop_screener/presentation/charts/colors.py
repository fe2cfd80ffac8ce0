"""The color schemes of the window and of the charts."""

from typing import NamedTuple


class ColorScheme(NamedTuple):
    """Colors as "#rrggbb", by role."""

    page: str
    panel: str
    line: str
    text: str
    muted: str
    accent: str
    accent_background: str
    include: str
    include_background: str
    maybe: str
    maybe_background: str
    exclude: str
    exclude_background: str


LIGHT = ColorScheme(
    page="#ffffff",
    panel="#f4f6f8",
    line="#d5dbe1",
    text="#1b232b",
    muted="#56626e",
    accent="#1a5fb4",
    accent_background="#e3edfa",
    include="#14653a",
    include_background="#e0f3e7",
    maybe="#7a5200",
    maybe_background="#fdf2d6",
    exclude="#a3262a",
    exclude_background="#fce8e8",
)
DARK = ColorScheme(
    page="#1c2024",
    panel="#24292f",
    line="#3c444d",
    text="#e6eaee",
    muted="#a3aeb9",
    accent="#7fb3f5",
    accent_background="#253850",
    include="#86dba8",
    include_background="#1d3b2b",
    maybe="#f0c874",
    maybe_background="#40361c",
    exclude="#f5a3a3",
    exclude_background="#452628",
)
