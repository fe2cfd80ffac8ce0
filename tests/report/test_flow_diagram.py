"""The labels and the geometry of the flow diagram, in SVG and in DOCX."""

import io
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import docx
import pytest
from docx.oxml.ns import qn
from PySide6.QtGui import QFont, QFontMetricsF

from desktop_screener.presentation.charts.canvas import FONT_SIZE, render_svg
from desktop_screener.rendering.docx_diagram import add_flow_diagram
from desktop_screener.report.flow_diagram import FlowDiagram
from desktop_screener.report.flow_layout import (
    BOX_PADDING,
    INDENT,
    ShapeKind,
    build_layout,
    measure_text_height,
)
from desktop_screener.util.text import normalize_whitespace
from tests.helpers.flow_counts import make_crowded_flow, make_flow

FLOWS = {
    "new": make_flow(),
    "new with other methods": make_flow(has_other_methods=True),
    "update": make_flow(is_update=True),
    "update with other methods": make_flow(is_update=True, has_other_methods=True),
    "crowded": make_crowded_flow(),
}
for_each_flow = pytest.mark.parametrize("flow", FLOWS.values(), ids=FLOWS)


def read_svg_text(flow):
    diagram = FlowDiagram(flow)
    return normalize_whitespace(
        " ".join(ElementTree.fromstring(render_svg(diagram, *diagram.size)).itertext())
    )


def create_document(flow):
    """Return a document with the diagram of `flow`, after saving and loading it."""
    document = docx.Document()
    add_flow_diagram(document, flow)
    buffer = io.BytesIO()
    document.save(buffer)
    return docx.Document(buffer)


def test_new_review_has_standard_labels():
    assert read_svg_text(FLOWS["new"]) == (
        "Identification of studies via databases and registers "
        "Records identified from: Databases (n = 3,900) MEDLINE (n = 1,800) Embase (n = 2,100) "
        "Registers (n = 100) ClinicalTrials.gov (n = 100) "
        "Records removed before screening: Duplicate records removed (n = 900) "
        "Of these, before import (n = 300) Records marked as ineligible by automation tools (n = 1,300) "
        "Records removed for other reasons (n = 100) Conference abstract (n = 100) "
        "Records screened (n = 1,700) Records excluded (n = 1,600) "
        "Reports sought for retrieval (n = 100) Reports not retrieved (n = 4) "
        "Reports assessed for eligibility (n = 96) "
        "Reports excluded: Wrong population (n = 40) Wrong comparator (n = 26) "
        "Studies included in review (n = 25) Reports of included studies (n = 30) "
        "Identification Screening Included"
    )


@pytest.mark.parametrize(
    "expected_text",
    [
        "Previous studies Studies included in previous version of review (n = 11) "
        "Reports of studies included in previous version of review (n = 12)",
        "Identification of new studies via databases and registers",
        "Identification of new studies via other methods "
        "Records identified from: Citation searching (n = 58)",
        "Duplicate records removed (n = 10) Records not yet screened (n = 5) "
        "Records screened (n = 45) Records excluded (n = 38) Reports sought for retrieval (n = 7)",
        "New studies included in review (n = 25) Reports of new included studies (n = 34)",
        "Total studies included in review (n = 36) Reports of total included studies (n = 46)",
    ],
)
def test_update_with_other_methods_has_standard_labels(expected_text):
    assert expected_text in read_svg_text(FLOWS["update with other methods"])


def test_other_methods_omit_empty_screening_boxes():
    flow = make_flow(has_other_methods=True)
    column = replace(flow.other_methods, duplicate_count=0, unscreened_count=0, excluded_count=0)
    text = read_svg_text(replace(flow, other_methods=column))
    assert (text.count("Records removed before screening"), text.count("Records screened")) == (1, 1)


def test_carried_over_records_are_not_listed_as_identified():
    text = read_svg_text(make_flow(is_update=True, carried_over_count=108, previously_screened_count=7))
    assert "Databases (n = 3,900)" in text
    assert "Records carried over from earlier searches (n = 108)" in text
    assert "other reasons (n = 107) Already in previous version of review (n = 7)" in text


@for_each_flow
def test_shapes_do_not_overlap(flow):
    for first, second in combinations(build_layout(flow).shapes, 2):
        overlap_width = min(first.right, second.right) - max(first.left, second.left)
        overlap_height = min(first.bottom, second.bottom) - max(first.top, second.top)
        assert min(overlap_width, overlap_height) < 0


@for_each_flow
def test_text_fits_boxes(flow, qapp):
    font = QFont(["Arial", "sans-serif"])
    font.setPixelSize(FONT_SIZE)
    metrics = QFontMetricsF(font)
    for shape in build_layout(flow).shapes:
        assert measure_text_height(shape.wrap_entries()) <= shape.height
        if shape.kind is ShapeKind.BOX:
            for entry, lines in zip(shape.entries, shape.wrap_entries(), strict=True):
                text_width = max(map(metrics.horizontalAdvance, lines))
                assert BOX_PADDING + entry.level * INDENT + text_width < shape.width


@for_each_flow
def test_docx_text_boxes_hold_every_entry(flow):
    boxes = create_document(flow).element.iter(qn("w:txbxContent"))
    texts = [[paragraph.text for paragraph in box.iter(qn("w:p"))] for box in boxes]
    expected_texts = [[entry.text for entry in shape.entries] for shape in build_layout(flow).shapes]
    assert sorted(texts) == sorted(expected_texts)


@for_each_flow
def test_docx_diagram_fits_page(flow):
    document = create_document(flow)
    page = document.sections[0]
    [inline] = document.element.iter(qn("wp:inline"))
    assert inline.extent.cx <= page.page_width - page.left_margin - page.right_margin
    assert inline.extent.cy < page.page_height - page.top_margin - page.bottom_margin


def test_markup_in_source_name_stays_text():
    flow = FLOWS["crowded"]
    assert "<b>R&D</b> (n = 12,345)" in read_svg_text(flow)
    assert "&lt;b&gt;R&amp;D&lt;/b&gt;" in create_document(flow).element.xml
