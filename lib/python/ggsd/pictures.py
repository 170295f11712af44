"""Sheets of graphs, and reports."""

from . import _abi
from ._abi import c
from ._job import Job
from ._values import FilePath, Handle, create, encoded, filled, wrap
from .graphs import Graphs, GraphsLike, optional


class Picture:
    """`str` gives its SVG or HTML, and a notebook shows it."""

    _handle: Handle

    def __str__(self) -> str:
        return str(c.picture_text(self._handle), "utf-8")

    def save(self, path: FilePath) -> None:
        c.picture_write(self._handle, encoded(path))


class Sheet(Picture):
    def _repr_svg_(self) -> str:
        return str(self)


class Report(Picture):
    def _repr_html_(self) -> str:
        """In a frame, so that its styles stay out of the notebook."""
        page = str(self).replace("&", "&amp;").replace('"', "&quot;")
        return f'<div><iframe srcdoc="{page}" width="100%" height="800" sandbox></iframe></div>'


def draw(
    graphs: GraphsLike,
    path: FilePath | None = None,
    *,
    title: str | None = None,
    beside: GraphsLike | None = None,
    beside_title: str | None = None,
    count: int | None = None,
    columns: int | None = None,
    size: int | None = None,
) -> Sheet:
    """An SVG sheet of the first `count` graphs, 24 by default, which is saved if there is a `path`.
    `beside` fills a second panel, and `size` is a graph's side in pixels."""
    options = filled(
        _abi.DrawOptions,
        c.draw_options_init,
        title=title,
        beside=optional(beside),
        beside_title=beside_title,
        count=count,
        columns=columns,
        size=size,
    )
    drawn = Graphs(graphs)._handle
    sheet = wrap(Sheet, Job().run(lambda: create(c.picture_draw, c.picture_free, drawn, options)))
    if path is not None:
        sheet.save(path)
    return sheet
