"""Reading a matplotlib figure: what it says, what it draws, and whether its text has room."""

from itertools import combinations

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator


def texts(figure):
    """Every piece of text that a reader sees."""
    FigureCanvasAgg(figure)
    figure.draw_without_rendering()
    hidden = set()
    for ax in figure.axes:
        for axis in (ax.xaxis, ax.yaxis):
            low, high = sorted(axis.get_view_interval())
            slack, used = 1e-9 * (high - low), axis.get_major_ticks(len(axis.get_majorticklocs()))
            inside = [tick for tick in used if low - slack <= tick.get_loc() <= high + slack]
            hidden |= {tick.label1 for tick in axis.majorTicks if tick not in inside}
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text() and text not in hidden]


def words(figure):
    """The title, the notes and the legend, on one line."""
    parts = [*figure.texts, *(text for legend in figure.legends for text in legend.get_texts())]
    return " ".join(" ".join(text.get_text() for text in parts).split())


def flaws(figure):
    """Text that is clipped or overlaps, legends that cover data, and axes that have no label."""
    boxes = [(text, text.get_window_extent().padded(-1)) for text in texts(figure)]
    page = figure.bbox
    found = [f"clipped: {t.get_text()}" for t, box in boxes if not (page.contains(*box.p0) and page.contains(*box.p1))]
    upright = [(text.get_text(), box) for text, box in boxes if text.get_rotation() % 90 == 0]
    found += [f"overlap: {a} | {b}" for (a, p), (b, q) in combinations(upright, 2) if p.overlaps(q)]
    legends = [*figure.legends, *filter(None, (ax.get_legend() for ax in figure.axes))]
    found += ["covered" for ax in figure.axes for legend in legends if legend.get_window_extent().overlaps(ax.bbox)]
    named = isinstance(figure.axes[0].yaxis.get_major_locator(), FixedLocator)
    return found + ["unlabelled"] * (not (figure.axes[-1].get_xlabel() and (named or figure.axes[0].get_ylabel())))


def labelled(ax, label):
    """The lines, collections and patches of one name."""
    return [each for each in (*ax.lines, *ax.collections, *ax.patches) if each.get_label() == label]


def points(ax, label):
    """The x and y of a line, without the NaN that break it."""
    (line,) = labelled(ax, label)
    xy = line.get_xydata()
    return xy[~np.isnan(xy).any(axis=1)].T


def row_names(ax):
    return [text.get_text() for text in ax.get_yticklabels()]
