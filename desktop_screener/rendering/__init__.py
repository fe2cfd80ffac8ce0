"""Conversion of SVG and HTML to PDF and PNG. It uses QtGui, and no widgets."""
