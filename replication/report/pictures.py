"""A matplotlib figure as the files that a page carries, with no date or machine in them."""

import base64
import io
import warnings
import zlib
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.lines import Line2D
from matplotlib.text import Text

from replication.plots.style import in_style

_SCREEN_DPI, _PRINT_DPI = 170, 300
_FORMATS: dict[str, tuple[str, dict[str, None]]] = {
    "png": ("image/png", {"Software": None}),
    "svg": ("image/svg+xml", {"Date": None, "Creator": None}),
    "pdf": ("application/pdf", {"CreationDate": None, "Creator": None, "Producer": None}),
}
# Journals refuse Type 3 fonts, which are matplotlib's default. Text in an SVG stays text.
_SAVING: dict[Any, Any] = {"pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": ""}


def sources(figure: Figure, for_print: bool) -> dict[str, str]:
    """An <img>'s attributes: `src` and, for print, whichever of a PNG and a vector file it is not."""
    with (
        in_style(),
        mpl.rc_context(_SAVING),
        warnings.catch_warnings(record=True, action="always") as complaints,
    ):
        png = _saved(figure, "png", _PRINT_DPI if for_print else _SCREEN_DPI)
        # Laying out takes half of the time, and need not be done again.
        figure.set_layout_engine(None)
        if not any("missing from font" in str(complaint.message) for complaint in complaints):
            return {"src": png} | ({"data-vector": _saved(figure, "pdf")} if for_print else {})
        # Matplotlib's font has no Chinese, say. In an SVG the reader's browser sets the text.
        found = {"src": _saved(figure, "svg")}
        if for_print:
            _add_installed_fonts(figure)
            found["data-raster"] = _saved(figure, "png")
        return found


def why_empty(figure: Figure) -> str:
    """Nothing if any panel shows data. Else what the panels say in its place, or a general reason."""
    if any(_shows_data(own) for ax in figure.axes for own in (ax, *ax.child_axes)):
        return ""
    said = dict.fromkeys(text.get_text().rstrip(".") for ax in figure.axes for text in ax.texts)
    reasons = "; ".join(text[0].lower() + text[1:] for text in said if text)
    return reasons or "none of its points could be estimated from these patients"


def _saved(figure: Figure, kind: str, dpi: int = _PRINT_DPI) -> str:
    file, (mime, metadata) = io.BytesIO(), _FORMATS[kind]
    # Run lengths suit a chart's flat colours, and take half as long to find as the usual matches.
    options: dict[str, Any] = {"pil_kwargs": {"compress_type": zlib.Z_RLE}} if kind == "png" else {}
    figure.savefig(file, format=kind, dpi=dpi, metadata=metadata, **options)
    return f"data:{mime};base64,{base64.b64encode(file.getvalue()).decode()}"


def _add_installed_fonts(figure: Figure) -> None:
    """Those that have the letters which the figure's own font lacks."""
    texts = figure.findobj(Text)
    lacking = {ord(letter) for text in texts for letter in text.get_text() if not letter.isspace()}
    families = []
    for path in [findfont(FontProperties()), *sorted(font.fname for font in fontManager.ttflist)]:
        font = get_font(path)
        # That one draws a box for any letter.
        if "Last Resort" not in font.family_name and (has := lacking & font.get_charmap().keys()):
            families.append(font.family_name)
            lacking -= has
    for text in texts:
        text.set_fontfamily(families)


def _shows_data(ax: Any) -> bool:
    is_diagram = not ax.axison and bool(ax.texts)
    if is_diagram or ax.tables or any(np.ma.asarray(i.get_array()).count() for i in ax.images):
        return True
    return any(_is_data(artist, ax) for artist in [*ax.lines, *ax.collections, *ax.patches])


def _is_data(artist: Any, ax: Axes) -> bool:
    """A guide, such as the diagonal, spans the panel, and so is not wholly in the data's units."""
    if isinstance(artist, Collection) and artist.get_offset_transform() is ax.transData:
        return _points(artist.get_offsets()) > 0
    if not artist.get_transform().contains_branch(ax.transData):
        return False
    if isinstance(artist, Line2D):
        has_marker = artist.get_marker() not in ("", " ", "None", "none")
        return _points(artist.get_xydata()) > (0 if has_marker else 1)
    if isinstance(artist, Collection):
        return any(_points(path.vertices) > 1 for path in artist.get_paths())
    return _points(artist.get_verts()) > 1


def _points(coordinates: Any) -> int:
    return int(np.isfinite(np.ma.filled(coordinates, np.nan)).reshape(-1, 2).all(axis=1).sum())
