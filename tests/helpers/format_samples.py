"""Invented records in several formats, with the values that reading them must give."""

from desktop_screener.core.records import Record
from tests.helpers.support import DATA_DIRECTORY

# These three texts describe FULL_RECORD, which has a value for every attribute.
FULL_RIS = (DATA_DIRECTORY / "everything.ris").read_text("utf-8")
FULL_MEDLINE = (DATA_DIRECTORY / "everything.nbib").read_text("utf-8")
FULL_PUBMED_XML = (DATA_DIRECTORY / "everything.xml").read_text("utf-8")
FULL_RECORD = Record(
    title="Lantern walks and sleep in naïve beekeepers",
    abstract="BACKGROUND: Little is known. RESULTS: Sleep rose (p < 0.05) in 10³ nights.",
    authors=("Quillfeather, Orla", "Lantern Study Group"),
    year=2019,
    journal="Journal of Invented Trials",
    volume="12",
    issue="3",
    pages="101-9",
    doi="10.5555/lantern.2019.001",
    pmid="99000001",
    keywords=("lanterns",),
    mesh=("*Sleep/physiology", "Walking"),
    publication_types=("Randomized Controlled Trial",),
    language="eng",
)

# These texts describe SHORT_RECORD, with wrapped lines and an empty volume.
SHORT_BIBTEX = r"""@article{key,
 title = {{Ants} of the
 na{\"\i}ve kind},
 author = "Ash, A and Birch, B",
 year = 2019,
 volume = {},
 abstract = {Small and busy.}
}
"""
SHORT_ENDNOTE_TAGGED = (
    "%0 Journal Article\n%A Ash, A\n%A Birch, B\n%T Ants of the\nnaïve kind\n%D 2019\n%V \n"
    "%X Small\n\nand busy.\n"
)
SHORT_WOS = (
    "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Ash, A\n   Birch, B\n"
    "TI Ants of the\n   naïve kind\nAB Small and busy.\nVL \nPY 2019\nER\n\nEF"
)
SHORT_ENDNOTE_XML = (
    '<?xml version="1.0"?><xml><records><record>'
    "<contributors><authors><author>Ash, A</author><author>Birch, B</author></authors></contributors>"
    "<titles><title><style>Ants of the </style><style>naïve kind</style></title></titles>"
    "<dates><year>2019</year></dates><volume/><abstract>Small and busy.</abstract>"
    "</record></records></xml>"
)
SHORT_RECORD = Record(
    title="Ants of the naïve kind", abstract="Small and busy.", authors=("Ash, A", "Birch, B"), year=2019
)

TABLE_CSV = 'Title,Abstract,Year\nAnts,"Small, busy",2019\nBees,Striped,2021\n'
TABLE_RECORDS = [Record("Ants", "Small, busy", year=2019), Record("Bees", "Striped", year=2021)]
