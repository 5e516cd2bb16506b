import base64
import re
import warnings

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import replication as rp
from replication.report import page, pictures


def picture(*names):
    ax = rp.plots.importance(pd.Series(1.0, names), "Share")
    kind, content = re.search(
        r'image/(.*?);base64,(.*?)"', page.figure(ax, "Shares.").markup
    ).groups()
    return ax, kind, base64.b64decode(content)


def test_a_script_that_the_font_lacks_is_left_to_the_browser_as_text():
    assert picture("Âge", "Ηλικία")[1] == "png"
    _, kind, content = picture("年齢", "</text><script>")
    assert kind == "svg+xml"
    assert ">年齢<" in content.decode()
    assert "<script>" not in content.decode()


def test_a_long_name_leaves_room_for_the_plot():
    ax, *_ = picture("Did the patient ever say that " * 12, "血" * 90, "x" * 200)
    assert ax.get_position().width > 0.45
    assert ax.get_position().x1 <= 1


def test_drawing_changes_no_setting_and_leaves_no_figure_open():
    pyplot.close("all")
    before = dict(mpl.rcParams)
    picture("Age")
    assert dict(mpl.rcParams) == before
    assert not pyplot.get_fignums()


def test_only_a_report_pays_for_files_to_print(monkeypatch):
    def markup():
        return page.figure(rp.plots.importance(pd.Series({"Age": 1.0}), "Share"), "Shares.").markup

    assert "application/pdf" not in markup()
    monkeypatch.setenv(page.FOR_PRINT, "1")
    assert "application/pdf" in markup()
    assert markup() == markup()


def test_a_picture_for_print_borrows_a_font_for_letters_that_its_own_lacks():
    # Matplotlib's STIX fonts have the circled letters, and its DejaVu Sans does not.
    ax = rp.plots.importance(pd.Series({"Grade Ⓐ": 1.0}), "Share")
    assert set(pictures.sources(ax.figure, for_print=True)) == {"src", "data-raster"}
    with warnings.catch_warnings(action="error"):
        ax.figure.draw_without_rendering()
    pyplot.close(ax.figure)


GAPS = [np.nan, np.nan]
NOTHING = {
    "bare": lambda ax: None,
    "guides": lambda ax: (ax.axline((0, 0), slope=1), ax.axhline(0.5), ax.axvspan(0, 1)),
    "no points": lambda ax: (ax.plot([], []), ax.scatter([], []), ax.hlines([], [], [])),
    "gaps": lambda ax: (ax.plot([0, 1], GAPS, "o"), ax.fill_between([0, 1], GAPS, GAPS)),
    "gaps in bars": lambda ax: (ax.bar([0, 1], GAPS), ax.scatter([0, 1], GAPS)),
    "a line of one point": lambda ax: ax.plot([0], [0]),
    "a blank image": lambda ax: ax.imshow([GAPS]),
}
SOMETHING = {
    "line": lambda ax: ax.plot([0, 1], [0, 1]),
    "dot": lambda ax: ax.plot(0, 0, "o"),
    "scatter": lambda ax: ax.scatter([0], [1]),
    "band": lambda ax: ax.fill_between([0, 1], [0, 0], [1, 1]),
    "interval": lambda ax: ax.hlines(0, 1, 2),
    "bar": lambda ax: ax.barh([0], [1]),
    "stairs": lambda ax: ax.stairs([1, 2], fill=True),
    "mesh": lambda ax: ax.pcolormesh([[1, 2]]),
    "image": lambda ax: ax.imshow([[1, np.nan]]),
    "twin": lambda ax: ax.twinx().plot([0, 1]),
    "inset": lambda ax: ax.inset_axes((0, 0, 0.5, 0.5)).plot([0, 1]),
    "diagram": lambda ax: (ax.axis("off"), ax.text(0, 0, "Screened")),
}


@pytest.mark.parametrize("name", [*NOTHING, *SOMETHING])
def test_a_figure_is_left_out_only_if_no_panel_has_data(name):
    _, right = rp.plots.panels(2)
    (NOTHING | SOMETHING)[name](right)
    assert bool(pictures.why_empty(right.figure)) == (name in NOTHING)
    pyplot.close(right.figure)


def test_a_figure_that_is_left_out_gives_its_own_reason():
    ax = rp.plots.panels()
    ax.text(0.5, 0.5, "Too few patients")
    shown = page.figure(ax, "Error by day.", "Lower is better.")
    assert repr(shown) == "The figure “Error by day” is left out: too few patients."
    assert not pyplot.fignum_exists(ax.figure.number)
