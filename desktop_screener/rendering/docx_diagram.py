"""Drawing the PRISMA 2020 flow diagram into a DOCX document, as a group of editable text boxes.

python-docx has no API for shapes, so this module writes the DrawingML of Word 2010 and later.
"""

from html import escape
from itertools import count, pairwise

from docx.document import Document
from docx.enum.section import WD_ORIENTATION
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm

from desktop_screener.presentation.charts.canvas import FONT_SIZE, Point
from desktop_screener.presentation.charts.colors import LIGHT
from desktop_screener.report.flow import FlowCounts
from desktop_screener.report.flow_labels import Entry
from desktop_screener.report.flow_layout import (
    BOX_PADDING,
    ENTRY_SPACING,
    INDENT,
    LINE_HEIGHT,
    FlowLayout,
    Shape,
    ShapeKind,
    build_layout,
)

_EMU_PER_PIXEL = 9525
_TWIPS_PER_PIXEL = 15
_HALF_POINTS_PER_PIXEL = 1.5
# The height that is left for the headings above the diagram.
_PORTRAIT_HEADING_HEIGHT = Mm(40)
_LANDSCAPE_HEADING_HEIGHT = Mm(18)
_GROUP_NAMESPACE = "http://schemas.microsoft.com/office/word/2010/wordprocessingGroup"
_SHAPE_NAMESPACE = "http://schemas.microsoft.com/office/word/2010/wordprocessingShape"
_RECTANGLE = '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'
_NAMESPACES = (
    f'{nsdecls("w", "wp", "a")} xmlns:wpg="{_GROUP_NAMESPACE}"'
    f' xmlns:wps="{_SHAPE_NAMESPACE}"'
    ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def add_flow_diagram(document: Document, flow: FlowCounts) -> None:
    """Append a paragraph with the diagram of `flow`, scaled to fit a page of the last section."""
    page = document.sections[-1]
    max_width = (page.page_width or 0) - (page.left_margin or 0) - (page.right_margin or 0)
    max_height = (page.page_height or 0) - (page.top_margin or 0) - (page.bottom_margin or 0)
    is_landscape = page.orientation is WD_ORIENTATION.LANDSCAPE
    max_height -= _LANDSCAPE_HEADING_HEIGHT if is_landscape else _PORTRAIT_HEADING_HEIGHT
    layout = build_layout(flow, is_landscape=is_landscape)
    scale = layout.compute_scale(max_width / _EMU_PER_PIXEL, max_height / _EMU_PER_PIXEL)
    paragraph = document.add_paragraph()
    # A larger line spacing would multiply the height of the diagram.
    paragraph.paragraph_format.line_spacing = 1
    for drawing_xml in _DrawingWriter(scale, document.part.next_id).format_drawings(layout):
        paragraph.add_run().element.append(parse_xml(drawing_xml))


class _DrawingWriter:
    """Formats a layout as XML. It multiplies lengths by `scale`, and numbers objects from `first_id`."""

    def __init__(self, scale: float, first_id: int) -> None:
        self._scale = scale
        self._ids = count(first_id)

    def format_drawings(self, layout: FlowLayout) -> list[str]:
        """Return the elements for one paragraph: the vertical labels, and an inline group of the rest."""
        # LibreOffice draws no vertical text inside a group.
        labels = [shape for shape in layout.shapes if shape.kind is ShapeKind.PHASE]
        elements = [self._format_shape(shape) for shape in layout.shapes if shape not in labels]
        for points in layout.arrows:
            elements += [
                self._format_line(start, end, has_arrowhead=end == points[-1])
                for start, end in pairwise(points)
            ]
        return [*map(self._format_anchored_shape, labels), self._format_inline_group(elements, layout.size)]

    def _format_inline_group(self, elements: list[str], size: tuple[float, float]) -> str:
        extent = self._format_extent(*size)
        return _format_drawing(
            "wpg",
            f'<wp:inline distT="0" distB="0" distL="0" distR="0"><wp:extent {extent}/>'
            f'<wp:docPr id="{next(self._ids)}" name="PRISMA 2020 flow diagram"/>'
            f'<a:graphic><a:graphicData uri="{_GROUP_NAMESPACE}"><wpg:wgp><wpg:cNvGrpSpPr/>'
            f'<wpg:grpSpPr><a:xfrm><a:off x="0" y="0"/><a:ext {extent}/>'
            f'<a:chOff x="0" y="0"/><a:chExt {extent}/></a:xfrm></wpg:grpSpPr>'
            # This invisible rectangle gives the group the margins that the labels are positioned in.
            f'<wps:wsp><wps:cNvPr id="{next(self._ids)}" name="Background"/><wps:cNvSpPr/><wps:spPr>'
            f'<a:xfrm><a:off x="0" y="0"/><a:ext {extent}/></a:xfrm>{_RECTANGLE}'
            "<a:noFill/><a:ln><a:noFill/></a:ln></wps:spPr><wps:bodyPr/></wps:wsp>"
            f"{''.join(elements)}</wpg:wgp></a:graphicData></a:graphic></wp:inline>",
        )

    def _format_anchored_shape(self, shape: Shape) -> str:
        object_id = next(self._ids)
        return _format_drawing(
            "wps",
            f'<wp:anchor distT="0" distB="0" distL="0" distR="0" simplePos="0" relativeHeight="{object_id}"'
            ' behindDoc="0" locked="0" layoutInCell="1" allowOverlap="1"><wp:simplePos x="0" y="0"/>'
            '<wp:positionH relativeFrom="column">'
            f"<wp:posOffset>{self._convert_to_emu(shape.left)}</wp:posOffset></wp:positionH>"
            '<wp:positionV relativeFrom="paragraph">'
            f"<wp:posOffset>{self._convert_to_emu(shape.top)}</wp:posOffset></wp:positionV>"
            f"<wp:extent {self._format_extent(shape.width, shape.height)}/><wp:wrapNone/>"
            f'<wp:docPr id="{object_id}" name="Phase"/><a:graphic><a:graphicData uri="{_SHAPE_NAMESPACE}">'
            f"{self._format_shape(shape._replace(left=0, top=0))}</a:graphicData></a:graphic></wp:anchor>",
        )

    def _format_shape(self, shape: Shape) -> str:
        fill, outline = shape.get_colors(LIGHT)
        is_box = shape.kind is ShapeKind.BOX
        paragraphs = "".join(
            self._format_paragraph(entry, is_box=is_box, is_first=index == 0)
            for index, entry in enumerate(shape.entries)
        )
        inset = self._convert_to_emu(BOX_PADDING) if is_box else 0
        is_vertical = shape.kind is ShapeKind.PHASE
        direction = "vert270" if is_vertical else "horz"
        # Outside a group, the id and the name are in the anchor.
        properties = "" if is_vertical else f'<wps:cNvPr id="{next(self._ids)}" name="Text box"/>'
        return (
            f'<wps:wsp>{properties}<wps:cNvSpPr txBox="1"/><wps:spPr>'
            f"<a:xfrm>{self._format_offset(shape.left, shape.top)}"
            f"<a:ext {self._format_extent(shape.width, shape.height)}/></a:xfrm>"
            f"{_RECTANGLE}{_format_fill(fill)}"
            f'<a:ln w="{_EMU_PER_PIXEL}">{_format_fill(outline)}</a:ln></wps:spPr>'
            f"<wps:txbx><w:txbxContent>{paragraphs}</w:txbxContent></wps:txbx>"
            f'<wps:bodyPr vert="{direction}" wrap="square" lIns="{inset}" tIns="0" rIns="{inset}" bIns="0"'
            ' anchor="ctr"><a:noAutofit/></wps:bodyPr></wps:wsp>'
        )

    def _format_paragraph(self, entry: Entry, *, is_box: bool, is_first: bool) -> str:
        twips_per_pixel = _TWIPS_PER_PIXEL * self._scale
        spacing = 0 if is_first else int(ENTRY_SPACING * twips_per_pixel)
        # Rounded down, so that the text needs no more lines than the layout has room for.
        font_size = max(2, int(FONT_SIZE * _HALF_POINTS_PER_PIXEL * self._scale))
        return (
            f'<w:p><w:pPr><w:spacing w:before="{spacing}" w:after="0"'
            f' w:line="{int(LINE_HEIGHT * twips_per_pixel)}" w:lineRule="exact"/>'
            f'<w:ind w:left="{int(entry.level * INDENT * twips_per_pixel)}"/>'
            f'<w:jc w:val="{"left" if is_box else "center"}"/></w:pPr>'
            '<w:r><w:rPr><w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial"/>'
            f'{"" if is_box else "<w:b/>"}<w:color w:val="{LIGHT.text[1:]}"/><w:sz w:val="{font_size}"/>'
            f"</w:rPr><w:t>{escape(entry.text)}</w:t></w:r></w:p>"
        )

    def _format_line(self, start: Point, end: Point, *, has_arrowhead: bool) -> str:
        """Return a connector from `start` to `end`, which must not point upward."""
        (start_x, start_y), (end_x, end_y) = start, end
        arrowhead = '<a:tailEnd type="triangle"/>' if has_arrowhead else ""
        return (
            f'<wps:wsp><wps:cNvPr id="{next(self._ids)}" name="Arrow"/><wps:cNvCnPr/><wps:spPr>'
            f'<a:xfrm flipH="{int(end_x < start_x)}">{self._format_offset(min(start_x, end_x), start_y)}'
            f"<a:ext {self._format_extent(abs(end_x - start_x), end_y - start_y)}/></a:xfrm>"
            '<a:prstGeom prst="line"><a:avLst/></a:prstGeom>'
            f'<a:ln w="{_EMU_PER_PIXEL}">{_format_fill(LIGHT.text)}{arrowhead}</a:ln>'
            "</wps:spPr><wps:bodyPr/></wps:wsp>"
        )

    def _format_offset(self, x: float, y: float) -> str:
        return f'<a:off x="{self._convert_to_emu(x)}" y="{self._convert_to_emu(y)}"/>'

    def _format_extent(self, width: float, height: float) -> str:
        return f'cx="{self._convert_to_emu(width)}" cy="{self._convert_to_emu(height)}"'

    def _convert_to_emu(self, pixels: float) -> int:
        return int(pixels * self._scale * _EMU_PER_PIXEL)


def _format_drawing(required_prefix: str, content: str) -> str:
    return (
        f'<mc:AlternateContent {_NAMESPACES}><mc:Choice Requires="{required_prefix}">'
        f"<w:drawing>{content}</w:drawing></mc:Choice></mc:AlternateContent>"
    )


def _format_fill(color: str) -> str:
    return f'<a:solidFill><a:srgbClr val="{color[1:]}"/></a:solidFill>'
