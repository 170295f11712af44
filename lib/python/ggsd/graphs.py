"""Sets of graphs, and their files."""

from __future__ import annotations

import ctypes
import itertools
import os
import re
import secrets
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypedDict, overload

from . import _abi, _arrays, _networkx, _rdkit
from ._abi import c
from ._job import Job
from ._values import (
    FilePath,
    Floats,
    Handle,
    Integers,
    choice,
    create,
    encoded,
    filled,
    whole,
    wrap,
)
from .errors import ArgumentError, Error
from .graph import Graph

if TYPE_CHECKING:
    from typing_extensions import Unpack

#: Whatever `Graphs` takes. Most of those types belong to packages that need not be installed.
GraphsLike = Any

Names = str | Iterable[str]

# What a notebook draws unasked.
SHOWN_GRAPHS = 12
SHOWN_NODES_AND_EDGES = 50_000


class ReadOptions(TypedDict, total=False):
    """The attributes or columns to take for each purpose, by name, and the `contents` to drop."""

    node_labels: str
    edge_labels: str
    node_features: Names
    classes: str
    properties: Names
    drop: Names
    keep_invalid: bool  #: skip no SMILES, so that scores count the impossible ones


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _content_bits(name: str, contents: Names) -> int:
    bits = 0
    for each in _listed(contents):
        choice(name, each, list(_abi.CONTENTS))
        bits |= _abi.CONTENTS[each]
    return bits


def content_names(bits: int) -> set[str]:
    return {name for name, bit in _abi.CONTENTS.items() if bits & bit} - {"attributes"}


def _file_options(job: Job, format: str | None, **given: Any) -> Any:
    for name in given.keys() - ReadOptions.__annotations__:
        raise TypeError(f"unexpected keyword argument {name!r}")
    given = {name: value for name, value in given.items() if value is not None}
    for name in given.keys() & {"node_features", "properties"}:
        given[name] = ",".join(_listed(given[name]))
    given["drop"] = _content_bits("drop", given.get("drop", ()))
    return filled(_abi.FileOptions, c.file_options_init, format=format, notice=job.notice, **given)


def _is_a(value: object, module: str, name: str) -> bool:
    """Imports nothing: a value can't be of a class that nobody has loaded."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _kind_of(value: object) -> str | None:
    """None for anything but a single graph."""
    if isinstance(value, Graph):
        return "graph"
    if isinstance(value, str):
        return "smiles"
    if _is_a(value, "networkx", "Graph"):
        return "networkx"
    if _is_a(value, "rdkit.Chem", "Mol"):
        return "rdkit"
    if _is_a(value, "torch_geometric.data", "Batch"):
        return None
    single = _is_a(value, "torch_geometric.data", "Data") or len(getattr(value, "shape", ())) == 2
    return "array" if single else None


def _parse_converted(text: str, format: str, first_line: int, options: ReadOptions) -> Graphs:
    try:
        return parse(text, format, **options)
    except Error as error:
        message = re.sub(r"^line (\d+)", lambda n: f"item {int(n[1]) - first_line}", str(error))
        raise type(error)(message) from None


def _converted(kind: str | None, items: list[Any], options: ReadOptions) -> Iterable[Graph]:
    if kind == "networkx":
        return _parse_converted(_networkx.to_graphml(items), "graphml", 1, options)
    if kind == "rdkit":
        return _parse_converted(_rdkit.to_table(items), "csv", 2, options)
    if kind == "smiles":
        return _parse_converted("\n".join(items), "smi", 1, options)
    for item in items if kind is None else ():
        if not isinstance(item, list | tuple) and not hasattr(item, "shape"):
            raise TypeError(f"{item!r} is not a graph: see help(ggsd.Graphs)")
    for name in options.keys() - {"keep_invalid"}:
        raise ArgumentError(f"{name} is only for files, networkx and molecules")
    return items if kind == "graph" else _arrays.from_arrays(items)


def _gathered(data: GraphsLike, options: ReadOptions) -> Handle:
    if hasattr(data, "to_data_list"):
        data = data.to_data_list()
    gathered = create(c.graph_set_new, c.graph_set_free)
    for kind, items in itertools.groupby([data] if _kind_of(data) else data, _kind_of):
        for graph in _converted(kind, list(items), options):
            c.graph_set_add(gathered, graph._handle)
    return gathered


class Graphs(Sequence[Graph]):
    """A sequence of graphs that never changes.

    `data` is the path of a file, or one of these, or any number of them: a Graph, a networkx graph,
    a NumPy, SciPy or PyTorch adjacency matrix, an edge_index array, rows of edges, PyTorch
    Geometric's Data, or an RDKit molecule. Strings in a list are SMILES.
    """

    _handle: Handle

    def __init__(self, data: GraphsLike = (), **options: Unpack[ReadOptions]) -> None:
        if isinstance(data, str | os.PathLike):
            self._handle = read(data, **options)._handle
        elif isinstance(data, Graphs) and options.keys() <= {"keep_invalid"}:
            self._handle = data._handle
        else:
            self._handle = _gathered(data, options)

    def __len__(self) -> int:
        return int(c.graph_set_count(self._handle))

    @overload
    def __getitem__(self, index: int) -> Graph: ...

    @overload
    def __getitem__(self, index: slice) -> Graphs: ...

    def __getitem__(self, index: int | slice) -> Graph | Graphs:
        if isinstance(index, slice):
            return Graphs(self[i] for i in range(len(self))[index])
        address = c.graph_set_get(self._handle, range(len(self))[index])
        return wrap(Graph, Handle(address, self._handle))

    def __iter__(self) -> Iterator[Graph]:
        return (self[i] for i in range(len(self)))

    def __add__(self, other: GraphsLike) -> Graphs:
        return Graphs([*self, *Graphs(other)])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graphs) and list(self) == list(other)

    def __reduce__(self) -> tuple[Any, ...]:
        return Graphs, (list(self),)

    def __repr__(self) -> str:
        return f"<ggsd.Graphs of {len(self)}>"

    def _repr_svg_(self) -> str | None:
        from .pictures import draw

        first = itertools.islice(self, SHOWN_GRAPHS)
        small = sum(graph.node_count + graph.edge_count for graph in first) <= SHOWN_NODES_AND_EDGES
        return str(draw(self, count=SHOWN_GRAPHS)) if self and small else None

    @property
    def contents(self) -> set[str]:
        """What the graphs have that not every format can hold, such as "node_labels"."""
        return content_names(c.graph_set_contents(self._handle))

    def to_networkx(self) -> list[Any]:
        return [graph.to_networkx() for graph in self]

    def to_numpy(self) -> list[Floats]:
        return [graph.to_numpy() for graph in self]

    def to_scipy(self) -> list[Any]:
        return [graph.to_scipy() for graph in self]

    def to_edge_index(self) -> list[Integers]:
        return [graph.to_edge_index() for graph in self]

    def to_smiles(self) -> list[str]:
        return [graph.to_smiles() for graph in self]

    def to_rdkit(self) -> list[Any]:
        return [graph.to_rdkit() for graph in self]

    def to_bytes(self, format: str | None = None, *, drop: Names = ()) -> bytes:
        """What `write` would put in a file. By default, the plainest format that holds it all."""
        job = Job()
        options = _file_options(job, format, drop=drop)

        def work() -> bytes:
            start, size = ctypes.c_char_p(), ctypes.c_size_t()
            c.graph_set_print(self._handle, options, start, size)
            try:
                return ctypes.string_at(start, size.value)
            finally:
                c.bytes_free(start)

        return job.run(work)


def read(path: FilePath, format: str | None = None, **options: Unpack[ReadOptions]) -> Graphs:
    """Reads a file or a folder. `format`, such as "csv", overrides the extension."""
    job = Job()
    arguments = encoded(path), _file_options(job, format, **options)
    return wrap(Graphs, job.run(lambda: create(c.graph_set_read, c.graph_set_free, *arguments)))


def parse(data: str | bytes, format: str | None = None, **options: Unpack[ReadOptions]) -> Graphs:
    """Reads what a file would hold."""
    job = Job()
    raw = data.encode() if isinstance(data, str) else data
    arguments = raw, len(raw), _file_options(job, format, **options)
    return wrap(Graphs, job.run(lambda: create(c.graph_set_parse, c.graph_set_free, *arguments)))


class Writer:
    """Writes graphs as they come, in constant memory, to a path or an open file descriptor.

    A `with` block finishes it, which replaces the path atomically. An exception leaves the path as
    it was. `contents` are those to expect, so that a format that can't hold them fails at once.
    """

    def __init__(
        self,
        path: FilePath | int,
        format: str | None = None,
        *,
        drop: Names = (),
        contents: Names = (),
    ) -> None:
        self._job, self._lock = Job(), threading.Lock()
        arguments = _file_options(self._job, format, drop=drop), _content_bits("contents", contents)
        if isinstance(path, int):
            new = c.graph_writer_new_stream, c.graph_writer_free, whole("a descriptor", path, 31)
            self._handle: Handle | None = create(*new, *arguments, owner=arguments)
        else:
            named = c.graph_writer_new, c.graph_writer_free, encoded(path)
            self._handle = create(*named, *arguments, owner=arguments)

    def _call(self, function: Any, *arguments: Any) -> None:
        with self._lock:
            if (handle := self._handle) is None:
                raise ArgumentError("the writer has finished or failed")
            function(handle, *arguments)

    def add(self, graphs: GraphsLike) -> None:
        """Takes the next graph or graphs."""
        added = Graphs(graphs)._handle
        if isinstance(graphs, Graph):  # a thread would cost more than the call
            self._call(c.graph_writer_add, added)
        else:
            self._job.run(lambda: self._call(c.graph_writer_add, added))

    def finish(self) -> None:
        self._job.run(lambda: self._call(c.graph_writer_finish))
        self._handle = None

    def __enter__(self) -> Writer:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None and self._handle is not None:
                self.finish()
        finally:
            self._handle = None


def write(
    graphs: GraphsLike, path: FilePath | int, format: str | None = None, *, drop: Names = ()
) -> None:
    """Replaces `path` atomically. A format that can't hold all that is not dropped is an error.
    An iterator of `Graph`, such as Model.stream gives, is written as it comes."""
    if not isinstance(graphs, Iterator) and not isinstance(path, int):
        job = Job()
        arguments = Graphs(graphs)._handle, encoded(path), _file_options(job, format, drop=drop)
        job.run(partial(c.graph_set_write, *arguments))
        return
    stream = graphs if isinstance(graphs, Iterator) else Graphs(graphs)
    with Writer(path, format, drop=drop) as writer:
        # Other items go in together, so that the same attributes are chosen for them all.
        for kind, items in itertools.groupby(stream, _kind_of):
            for each in items if kind == "graph" else [list(items)]:
                writer.add(each)


def seed_or_fresh(seed: int | None) -> int:
    return secrets.randbits(64) if seed is None else whole("seed", seed, 64)


def dataset(
    family: Literal["planar", "sbm", "tree", "community"], count: int, *, seed: int | None = None
) -> Graphs:
    """Graphs of a benchmark family. Without a seed, each call gives others."""
    arguments = encoded(family), whole("count", count), seed_or_fresh(seed)
    return wrap(
        Graphs, Job().run(lambda: create(c.graph_set_generate, c.graph_set_free, *arguments))
    )


def identify(path: FilePath) -> str:
    """What a file holds: "graphs", "model" or "spectra"."""
    kind = ctypes.c_int()
    c.file_identify(encoded(path), kind)
    return _abi.FILE_KINDS[kind.value]


def check_output(
    path: FilePath,
    kind: Literal["graphs", "model", "spectra", "sheet", "report"],
    *,
    format: str | None = None,
    contents: Names = (),
) -> None:
    """Raises what writing there would, so that a long job can fail first. `format` and `contents`
    are those of graphs."""
    if kind == "graphs":
        options = _file_options(Job(), format)
        c.file_check_graph_output(encoded(path), options, _content_bits("contents", contents))
    elif kind in _abi.PICTURE_KINDS:
        c.picture_check_output(encoded(path), _abi.PICTURE_KINDS.index(kind))
    else:
        c.file_check_output(encoded(path), choice("kind", kind, _abi.FILE_KINDS))


def optional(graphs: GraphsLike | None) -> Handle | None:
    return None if graphs is None else Graphs(graphs)._handle
