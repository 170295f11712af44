"""Models, and drawing graphs from them."""

from __future__ import annotations

import ctypes
import json
import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from . import _abi
from ._abi import c
from ._job import Job, progress_bar
from ._values import (
    FilePath,
    Handle,
    choice,
    create,
    encoded,
    filled,
    load_bytes,
    saved_bytes,
    whole,
    wrap,
)
from .errors import ArgumentError
from .graph import Graph, to_properties
from .graphs import Graphs, GraphsLike, Names, Writer, content_names, optional, seed_or_fresh
from .spectra import Spectra

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Long enough to keep every core busy, and short enough for a progress bar.
BURST_SECONDS = 0.5


class SampleOptions(TypedDict, total=False):
    """The fields of ggsd_sample_options. Without a seed, each sampler gets a fresh one."""

    seed: int | None
    first: int  #: start at this graph of the seed's stream, to draw a shard of a run
    nodes: int
    device: str
    threads: int
    batch: int
    quality: Literal["fast", "default", "best"]
    denoiser_steps: int
    predictor_steps: int
    unconstrained: bool
    like: GraphsLike
    like_eigenvalues: bool
    like_eigenvectors: Sequence[int]
    eigenvalues: Sequence[float]
    keep: GraphsLike
    decoding: Literal["predictor", "threshold", "noise"]
    orthonormalise: bool
    candidates: int
    ancestral: bool
    class_name: str | int
    properties: Mapping[str, float]


def _sample_options(job: Job, options: SampleOptions) -> Any:
    for name in options.keys() - SampleOptions.__annotations__:
        raise TypeError(f"unexpected keyword argument {name!r}")
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if given.get("first") and "seed" not in given:
        raise ArgumentError("first needs a seed, or each shard would be of another run")
    given["seed"] = seed_or_fresh(given.get("seed"))
    given["decoding"] = choice("decoding", given.get("decoding", "predictor"), _abi.DECODINGS)
    given["quality"] = choice("quality", given.get("quality", "default"), _abi.QUALITIES)
    given["like"], given["keep"] = optional(given.get("like")), optional(given.get("keep"))
    if "like_eigenvectors" in given:
        columns = [whole("an eigenvector", column) for column in given["like_eigenvectors"]]
        given["like_eigenvectors"] = (ctypes.c_uint32 * len(columns))(*columns)
        given["like_eigenvector_count"] = len(columns)
    if "eigenvalues" in given:
        given["eigenvalue_count"] = count = len(given["eigenvalues"])
        given["eigenvalues"] = (ctypes.c_double * count)(*given["eigenvalues"])
    if "class_name" in given:
        given["class_name"] = str(given["class_name"])
    if "properties" in given:
        given["properties"] = to_properties(given["properties"])
    return filled(_abi.SampleOptions, c.sample_options_init, notice=job.notice, **given)


class Model:
    """A trained generator, from `train` or `load`. It never changes, so threads may share it."""

    _handle: Handle

    def __init__(self, name: FilePath) -> None:
        path = ctypes.c_char_p()
        c.model_find(spelled := encoded(name), path)
        self._handle = create(c.model_load, c.model_free, path.value or spelled)

    def save(self, path: FilePath) -> None:
        c.model_save(self._handle, encoded(path))

    @property
    def info(self) -> dict[str, Any]:
        """The totals of its training data, and its settings and history."""
        return dict(json.loads(c.model_describe(self._handle)))

    @property
    def contents(self) -> set[str]:
        """The attributes that its samples have, as in Graphs.contents."""
        return content_names(c.model_contents(self._handle))

    def sample(
        self, count: int, *, progress: bool | None = None, **options: Unpack[SampleOptions]
    ) -> Graphs:
        """`count` new graphs. The progress bar shows by default on a terminal or in a notebook."""
        return Sampler(self, **options).draw(count, progress=progress)

    def stream(self, count: int | None = None, **options: Unpack[SampleOptions]) -> Iterator[Graph]:
        """The graphs of `sample`, drawn a chunk at a time as they are needed, or with no `count`
        for ever."""
        sampler = Sampler(self, **options)
        sizes = sampler._chunks(count if count is None else whole("count", count, 64))
        return (graph for size in sizes for graph in sampler.draw(size, progress=False))

    def __reduce__(self) -> tuple[Any, ...]:
        return load_bytes, (Model, saved_bytes(self.save))

    def __repr__(self) -> str:
        return f"<ggsd.Model trained on {self.info['graphs']} graphs>"


def load(name: FilePath) -> Model:
    """Loads a model or a checkpoint from a file, or else a ready model, such as "planar"."""
    return Model(name)


class Sampler:
    """An endless, seeded stream of graphs. A draw that is interrupted skips some of them."""

    def __init__(self, model: Model, **options: Unpack[SampleOptions]) -> None:
        self._job = Job()  # its callback lives as long as the sampler
        self._lock = threading.Lock()
        self._contents = model.contents
        self._rounds = 1  # of a graph for each thread, in a burst
        self._options = _sample_options(self._job, options)
        arguments = model._handle, self._options
        self._handle = self._job.run(
            lambda: create(c.sampler_new, c.sampler_free, *arguments, owner=model._handle)
        )

    @property
    def seed(self) -> int:
        return int(self._options.seed)

    @property
    def repairs(self) -> int:
        """How many samples so far were repaired to keep the model's rules."""
        with self._lock:
            return int(c.sampler_repairs(self._handle))

    @property
    def redraws(self) -> int:
        """How many draws were thrown away."""
        with self._lock:
            return int(c.sampler_redraws(self._handle))

    def draw(self, count: int, *, progress: bool | None = None) -> Graphs:
        """The stream's next `count` graphs."""
        graphs, job = Graphs(), Job()
        with progress_bar(progress, total=whole("count", count), unit=" graphs", delay=1) as bar:
            job.run(lambda: self._draw_in_bursts(count, graphs, job, bar))
        self._job.pass_on_notices()
        return graphs

    def _draw_in_bursts(self, count: int, graphs: Graphs, job: Job, bar: Any) -> None:
        lanes = self._options.threads or len(os.sched_getaffinity(0))
        with self._lock:
            while len(graphs) < count and not job.stopped:
                burst, start = min(self._rounds * lanes, count - len(graphs)), time.perf_counter()
                c.sampler_draw(self._handle, burst, graphs._handle)
                bar.update(burst)
                growth = min(BURST_SECONDS / (time.perf_counter() - start), 16)
                self._rounds = max(int(burst / lanes * growth), 1)

    def draw_with_spectra(self, count: int) -> tuple[Graphs, Spectra]:
        """The same, and the spectra that the graphs were decoded from."""
        graphs = Graphs()
        arguments = self._handle, whole("count", count), graphs._handle

        def work() -> Handle:
            with self._lock:
                return create(c.sampler_draw_with_spectra, c.spectra_free, *arguments)

        spectra = wrap(Spectra, Job().run(work))
        self._job.pass_on_notices()
        return graphs, spectra

    def _chunks(self, count: int | None) -> Iterator[int]:
        """The sizes of the draws that make up the next `count` graphs."""
        while count is None or count > 0:
            with self._lock:
                size = int(c.sampler_chunk(self._handle))
            yield size if count is None else min(size, count)
            count = None if count is None else count - size

    def write(
        self,
        count: int,
        path: FilePath | int,
        format: str | None = None,
        *,
        drop: Names = (),
        spectra: FilePath | None = None,
        progress: bool | None = None,
    ) -> None:
        """Writes the next `count` graphs as ggsd.write would, and perhaps their spectra, in
        constant memory."""
        contents = self._contents | ({"several_graphs"} if whole("count", count, 64) > 1 else set())
        table = None
        if spectra is not None:
            if not isinstance(path, int) and os.path.realpath(path) == os.path.realpath(spectra):
                raise ArgumentError("the graphs and the spectra need a file each")
            table = create(c.spectra_writer_new, c.spectra_writer_free, encoded(spectra))
        with (
            Writer(path, format, drop=drop, contents=contents) as writer,
            progress_bar(progress, total=count, unit=" graphs", delay=1) as bar,
        ):
            for size in self._chunks(count):
                if table is None:
                    graphs = self.draw(size, progress=False)
                else:
                    graphs, drawn = self.draw_with_spectra(size)
                    c.spectra_writer_add(table, drawn._handle)
                writer.add(graphs)
                bar.update(size)
        if table is not None:
            Job().run(partial(c.spectra_writer_finish, table))
