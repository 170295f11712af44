"""Comparing generated graphs with real ones."""

from __future__ import annotations

import itertools
import os
from typing import Any, Literal

from . import _abi
from ._abi import c
from ._job import Job
from ._values import FilePath, create, filled, wrap
from .graphs import Graphs, GraphsLike, check_output, optional
from .pictures import Report
from .spectra import Spectra


class Scores(dict[str, float]):
    """Figures by name, as `ggsd score --json` has them."""

    protocol: str  #: "paper", "field" or "custom"
    report: Report | None = None  #: if one was asked for

    def __getstate__(self) -> dict[str, Any]:
        return {"protocol": self.protocol}


def score(
    generated: GraphsLike,
    reference: GraphsLike,
    *,
    train: GraphsLike | None = None,
    valid: Literal["planar", "tree", "sbm", "molecule"] | None = None,
    classifier: bool = False,
    spectra: Spectra | None = None,
    report: FilePath | bool = False,
    threads: int | None = None,
) -> Scores:
    """The MMDs between the sets, and the unique share. `train` adds novelty, floors and the ratio,
    `valid` the valid share, and `spectra`, those of `generated`, their own figures.
    `report` makes an HTML page, and saves it if it is a path."""
    if isinstance(report, str | os.PathLike):
        check_output(report, "report")
    options = filled(
        _abi.ScoreOptions,
        c.score_options_init,
        train=optional(train),
        valid=valid,
        classifier=bool(classifier),
        spectra=None if spectra is None else spectra._handle,
        threads=threads,
    )
    arguments = Graphs(generated, keep_invalid=True)._handle, Graphs(reference)._handle, options
    figures = Job().run(lambda: create(c.scores_new, c.scores_free, *arguments))
    names = itertools.takewhile(bool, (c.scores_name(figures, i) for i in itertools.count()))
    scores = Scores((name.decode(), c.scores_get(figures, name)) for name in names)
    scores.protocol = c.scores_protocol(figures).decode()
    if report:
        page = Job().run(lambda: create(c.picture_report, c.picture_free, *arguments, figures))
        scores.report = wrap(Report, page)
        if not isinstance(report, bool):
            scores.report.save(report)
    return scores
