"""The eigenpairs of many graphs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from . import _abi
from ._abi import c
from ._job import Job
from ._values import (
    FilePath,
    Floats,
    Handle,
    choice,
    copied,
    create,
    eigenpair_count,
    encoded,
    load_bytes,
    saved_bytes,
    whole,
    wrap,
)
from .graph import SpectrumEnd
from .graphs import Graphs, GraphsLike


class Spectrum(NamedTuple):
    values: Floats
    vectors: Floats  #: a row for each node
    edge_count: int


class Spectra:
    """A Spectrum for each graph of a set: from `encode`, or as a sampler generated them."""

    _handle: Handle

    def __init__(self, path: FilePath) -> None:
        """Reads a file that `save` wrote."""
        self._handle = create(c.spectra_read, c.spectra_free, encoded(path))

    def save(self, path: FilePath) -> None:
        c.spectra_write(self._handle, encoded(path))

    @property
    def k(self) -> int:
        return int(c.spectra_k(self._handle))

    @property
    def end(self) -> str:
        return _abi.SPECTRUM_ENDS[int(c.spectra_end(self._handle))]

    def __len__(self) -> int:
        return int(c.spectra_count(self._handle))

    def __getitem__(self, index: int) -> Spectrum:
        which = self._handle, range(len(self))[index]
        return Spectrum(
            copied(c.spectra_values(*which), self.k),
            copied(c.spectra_vectors(*which), c.spectra_node_count(*which), self.k),
            c.spectra_edge_count(*which),
        )

    def __iter__(self) -> Iterator[Spectrum]:
        return (self[i] for i in range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return load_bytes, (Spectra, saved_bytes(self.save))

    def __repr__(self) -> str:
        return f"<ggsd.Spectra of {len(self)}, with the {self.k} {self.end} eigenpairs>"


def encode(
    graphs: GraphsLike,
    k: int | Literal["full"] = 6,
    end: SpectrumEnd = "smallest",
    *,
    threads: int = 0,
) -> Spectra:
    """Every graph's Graph.spectrum."""
    arguments = (
        Graphs(graphs)._handle,
        choice("end", end, _abi.SPECTRUM_ENDS),
        eigenpair_count(k),
        whole("threads", threads),
    )
    return wrap(Spectra, Job().run(lambda: create(c.spectra_encode, c.spectra_free, *arguments)))
