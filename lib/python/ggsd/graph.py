"""One graph."""

from __future__ import annotations

import ctypes
from collections.abc import Hashable, Iterable, Mapping
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi, _rdkit
from ._abi import c
from ._job import Job
from ._values import (
    Floats,
    Integers,
    choice,
    copied,
    create,
    eigenpair_count,
    encoded,
    filled,
    pointer_to,
    texts,
    whole,
    wrap,
)
from .errors import ArgumentError

SpectrumEnd = Literal["smallest", "largest"]

# Up to here a call is too short to be worth a thread that Ctrl-C can leave.
FEW_NODES = 256


def _checked_ends(edges: ArrayLike) -> NDArray[np.uint32]:
    given = np.asarray(edges)
    if given.size and (given.ndim != 2 or given.shape[1] != 2):
        raise ArgumentError(f"edges must be rows of two nodes, not of shape {given.shape}")
    if given.size and (given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= 2**32):
        raise ArgumentError("edges must join nodes that are numbered 0, 1, 2 and so on")
    return np.ascontiguousarray(given.reshape(-1, 2), np.uint32)


def _listed(name: str, values: Iterable[Any], count: int) -> list[Any]:
    items = list(values.tolist() if hasattr(values, "tolist") else values)
    if len(items) != count:
        raise ArgumentError(f"{name} has {len(items)} entries, but needs {count}")
    return items


def _to_labels(name: str, values: Iterable[Hashable] | None, count: int) -> _abi.Labels | None:
    if values is None:
        return None
    known: dict[str, int] = {}
    codes = [known.setdefault(str(value), len(known)) for value in _listed(name, values, count)]
    return _abi.Labels((ctypes.c_uint32 * count)(*codes), texts(known), len(known))


def _to_numbers(columns: Mapping[str, Iterable[Any]], rows: int) -> _abi.Numbers:
    values = [_listed(name, column, rows) for name, column in columns.items()]
    flat = np.array(values, np.float64).reshape(len(columns), rows).T.ravel()
    return _abi.Numbers((ctypes.c_double * len(flat))(*flat), texts(columns), len(columns))


def to_properties(properties: Mapping[str, float]) -> _abi.Numbers:
    return _to_numbers({name: [value] for name, value in properties.items()}, 1)


def _from_labels(labels: _abi.Labels, count: int) -> list[str] | None:
    if not labels.codes:
        return None
    names = [name.decode() for name in labels.names[: labels.name_count]]
    return [names[code] for code in labels.codes[:count]]


def _from_numbers(numbers: _abi.Numbers, rows: int) -> dict[str, Floats]:
    values = copied(numbers.values, rows, numbers.count)
    return {numbers.names[column].decode(): values[:, column] for column in range(numbers.count)}


class Graph:
    """A simple undirected graph on the nodes 0 to node_count - 1. It never changes.

    `edges` are pairs of nodes: repeats are merged, and self-loops dropped. Without `nodes`, the
    last node is the highest in them. Labels, names and the class are kept as text. `edge_labels`
    follow `edges`, and `node_features` maps a name to a number for each node.
    """

    def __init__(
        self,
        edges: ArrayLike = (),
        nodes: int | None = None,
        *,
        node_labels: Iterable[Hashable] | None = None,
        edge_labels: Iterable[Hashable] | None = None,
        node_features: Mapping[str, Iterable[float]] | None = None,
        node_names: Iterable[Hashable] | None = None,
        class_name: Hashable | None = None,
        properties: Mapping[str, float] | None = None,
    ) -> None:
        ends = _checked_ends(edges)
        count = (
            whole("nodes", nodes) if nodes is not None else int(ends.max()) + 1 if len(ends) else 0
        )
        names = None if node_names is None else texts(_listed("node_names", node_names, count))
        attributes = filled(
            _abi.Attributes,
            c.attributes_init,
            node_labels=_to_labels("node_labels", node_labels, count),
            edge_labels=_to_labels("edge_labels", edge_labels, len(ends)),
            node_features=_to_numbers(node_features, count) if node_features else None,
            class_name=None if class_name is None else str(class_name),
            properties=to_properties(properties) if properties else None,
            node_names=names,
        )
        self._handle = create(
            c.graph_new_attributed, c.graph_free, count, pointer_to(ends), len(ends), attributes
        )

    @classmethod
    def from_smiles(cls, smiles: str) -> Graph:
        """A molecule, with atoms as node labels and bonds as edge labels."""
        return wrap(cls, create(c.graph_from_smiles, c.graph_free, encoded(smiles)))

    @property
    def node_count(self) -> int:
        return int(c.graph_node_count(self._handle))

    @property
    def edge_count(self) -> int:
        return int(c.graph_edge_count(self._handle))

    @property
    def edges(self) -> Integers:
        """A row for each edge, smaller end first, in ascending order."""
        ends = np.empty((self.edge_count, 2), np.uint32)
        c.graph_edges(self._handle, pointer_to(ends), len(ends))
        return ends.astype(np.int64)

    @property
    def _attributes(self) -> Any:
        return c.graph_attributes(self._handle).contents

    @property
    def node_labels(self) -> list[str] | None:
        return _from_labels(self._attributes.node_labels, self.node_count)

    @property
    def edge_labels(self) -> list[str] | None:
        """In the order of `edges`."""
        return _from_labels(self._attributes.edge_labels, self.edge_count)

    @property
    def node_features(self) -> dict[str, Floats]:
        return _from_numbers(self._attributes.node_features, self.node_count)

    @property
    def node_names(self) -> list[str] | None:
        names = self._attributes.node_names
        return [name.decode() for name in names[: self.node_count]] if names else None

    @property
    def class_name(self) -> str | None:
        name = self._attributes.class_name
        return None if name is None else str(name, "utf-8")

    @property
    def properties(self) -> dict[str, float]:
        return {
            name: float(x[0]) for name, x in _from_numbers(self._attributes.properties, 1).items()
        }

    def _compute(self, function: Any, *arguments: Any) -> None:
        work = partial(function, self._handle, *arguments)
        if self.node_count <= FEW_NODES:
            work()
        else:
            Job().run(work)

    def spectrum(
        self, k: int | Literal["full"] = 6, end: SpectrumEnd = "smallest"
    ) -> tuple[Floats, Floats]:
        """k Laplacian eigenvalues, and their vectors as columns. The constant one is left out."""
        count = max(self.node_count - 1, 1) if k == "full" else eigenpair_count(k)
        values, vectors = np.zeros(count), np.zeros((self.node_count, count))
        which = choice("end", end, _abi.SPECTRUM_ENDS)
        self._compute(c.graph_spectrum, which, count, pointer_to(values), pointer_to(vectors))
        return values, vectors

    def layout(self) -> Floats:
        """Where `draw` puts the nodes: a row of x and y, from 0 to 1, for each."""
        positions = np.zeros((self.node_count, 2))
        self._compute(c.graph_layout, pointer_to(positions))
        return positions

    def to_edge_index(self) -> Integers:
        """As PyTorch Geometric has it: two rows, with `edges` and then each of them reversed."""
        ends = self.edges.T
        return np.ascontiguousarray(np.concatenate([ends, ends[::-1]], axis=1))

    def to_numpy(self) -> Floats:
        """The adjacency matrix."""
        matrix = np.zeros((self.node_count, self.node_count))
        matrix[tuple(self.to_edge_index())] = 1
        return matrix

    def to_scipy(self) -> Any:
        """The adjacency matrix as a scipy.sparse.csr_array."""
        from scipy.sparse import csr_array

        rows, columns = self.to_edge_index()
        return csr_array((np.ones(len(rows)), (rows, columns)), shape=(self.node_count,) * 2)

    def to_networkx(self) -> Any:
        """A networkx.Graph. Labels are the attribute "label", the class is "class", and features
        and properties go by their names."""
        from ._networkx import to_networkx

        return to_networkx(self)

    def to_smiles(self) -> str:
        """It is not canonical."""
        smiles = ctypes.c_char_p()
        c.graph_to_smiles(self._handle, smiles)
        try:
            return (smiles.value or b"").decode()
        finally:
            c.bytes_free(smiles)

    def to_rdkit(self) -> Any:
        """An RDKit molecule, or None if RDKit finds it impossible."""
        return _rdkit.from_smiles(self.to_smiles(), self.class_name, self.properties)

    def _parts(self) -> dict[str, Any]:
        names = ("node_labels", "edge_labels", "node_names", "class_name", "properties")
        return {
            "edges": self.edges.tolist(),
            "nodes": self.node_count,
            "node_features": {name: x.tolist() for name, x in self.node_features.items()},
            **{name: getattr(self, name) for name in names},
        }

    def __eq__(self, other: object) -> bool:
        """The same nodes, edges and attributes. Isomorphism is not enough."""
        return isinstance(other, Graph) and self._parts() == other._parts()

    def __hash__(self) -> int:
        return hash((self.node_count, self.edges.tobytes()))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Graph, **self._parts()), ()

    def __repr__(self) -> str:
        return f"<ggsd.Graph with {self.node_count} nodes and {self.edge_count} edges>"

    def _repr_svg_(self) -> str | None:
        from .graphs import Graphs

        return Graphs(self)._repr_svg_()
