"""A matplotlib figure as the files that a page carries, with no date or machine in them."""

import base64
import io
import warnings
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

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
        if any("missing from font" in str(complaint.message) for complaint in complaints):
            # Matplotlib's font has no Chinese, say. In an SVG the reader's browser sets the text.
            return {"src": _saved(figure, "svg")} | ({"data-raster": png} if for_print else {})
        return {"src": png} | ({"data-vector": _saved(figure, "pdf")} if for_print else {})


def why_empty(figure: Figure) -> str:
    """Nothing if any panel shows data. Else what the panels say in its place, or a general reason."""
    if any(map(_shows_data, figure.axes)):
        return ""
    said = dict.fromkeys(text.get_text().rstrip(".") for ax in figure.axes for text in ax.texts)
    reasons = "; ".join(text[0].lower() + text[1:] for text in said if text)
    return reasons or "none of its points could be estimated from these patients"


def _saved(figure: Figure, kind: str, dpi: int = _PRINT_DPI) -> str:
    file, (mime, metadata) = io.BytesIO(), _FORMATS[kind]
    figure.savefig(file, format=kind, dpi=dpi, metadata=metadata)
    return f"data:{mime};base64,{base64.b64encode(file.getvalue()).decode()}"


def _shows_data(ax: Axes) -> bool:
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
