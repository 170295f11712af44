"""Matrices, edge arrays and PyTorch Geometric's Data as graphs."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from ._job import warn
from .errors import ArgumentError
from .graph import Graph


def _dense(value: Any) -> Any:
    if hasattr(value, "detach"):  # a tensor, which may be sparse or on a GPU
        value = value.detach().cpu().to_dense()
    return np.asarray(value)


def _count(flags: Any) -> int:
    return int(np.count_nonzero(flags))


def _from_pairs(pairs: Any, nodes: int | None, dropped: Counter[str]) -> Graph:
    graph = Graph(pairs, nodes)
    dropped["self-loops"] += _count(pairs[:, 0] == pairs[:, 1])
    return graph


def _from_entries(rows: Any, columns: Any, values: Any, nodes: int, dropped: Counter[str]) -> Graph:
    if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
        raise ArgumentError("an adjacency matrix must hold finite numbers")
    pairs = np.stack([rows, columns], axis=1)[values != 0]
    graph = _from_pairs(pairs, nodes, dropped)
    dropped["weights"] += _count((values != 0) & (values != 1))
    dropped["directions"] += 2 * graph.edge_count - _count(pairs[:, 0] != pairs[:, 1])
    return graph


def _from_array(array: Any, dropped: Counter[str]) -> Graph:
    if array.ndim != 2 or (array.shape[0] != array.shape[1] and 2 not in array.shape):
        raise ArgumentError(
            f"an array of shape {array.shape} is no graph: give an adjacency matrix (n, n), "
            "an edge_index (2, m) or edges (m, 2)"
        )
    if array.shape[0] != array.shape[1]:
        return _from_pairs(array.T if len(array) == 2 else array, None, dropped)
    if len(array) == 2 and array.dtype.kind in "iu" and array.max() > 1:
        raise ArgumentError(
            "a 2 by 2 array could be a matrix or edges: give ggsd.Graph(edges), or floats"
        )
    rows, columns = np.nonzero(array)
    return _from_entries(rows, columns, array[rows, columns], len(array), dropped)


def _from_any(value: Any, dropped: Counter[str]) -> Graph:
    if hasattr(value, "edge_index"):
        dropped.update(
            f"{key} tensors" for key in value.to_dict() if key not in ("edge_index", "num_nodes")
        )
        return _from_pairs(_dense(value.edge_index).T, value.num_nodes, dropped)
    if not hasattr(value, "tocoo"):
        return _from_array(_dense(value), dropped)
    if value.shape[0] != value.shape[1]:
        raise ArgumentError(f"an adjacency matrix must be square, not of shape {value.shape}")
    entries = value.tocoo(copy=True)
    entries.sum_duplicates()
    return _from_entries(entries.row, entries.col, entries.data, value.shape[0], dropped)


def from_arrays(values: Iterable[Any]) -> list[Graph]:
    dropped: Counter[str] = Counter()
    graphs = [_from_any(value, dropped) for value in values]
    if +dropped:
        warn("left out " + ", ".join(f"{what}: {count}" for what, count in (+dropped).items()))
    return graphs
