"""networkx graphs. They go in as GraphML, so that the library chooses among their attributes, and
tells what it left out, just as it does for a file."""

import html
from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from .errors import ArgumentError
from .graph import Graph

# Where attributes disagree, the later type holds them all.
TYPES = ("boolean", "long", "double", "string")


def _escaped(text: str) -> str:
    """XML would turn a bare tab or line end into a blank."""
    return html.escape(text).replace("\t", "&#9;").replace("\n", "&#10;").replace("\r", "&#13;")


def _scalars(attributes: Mapping[Any, Any]) -> Iterator[tuple[str, Any]]:
    """A vector such as "pos" becomes "pos_0", "pos_1" and so on."""
    for name, given in attributes.items():
        value = (
            given.tolist() if isinstance(given, np.generic) or hasattr(given, "shape") else given
        )
        if isinstance(value, list | tuple):
            yield from _scalars({f"{name}_{i}": part for i, part in enumerate(value)})
        elif value is not None and not isinstance(value, Mapping):
            yield str(name), value


def _typed(value: Any) -> tuple[int, str]:
    if isinstance(value, bool):
        return TYPES.index("boolean"), str(value).lower()
    if isinstance(value, Integral):
        return TYPES.index("long"), str(int(value))
    if isinstance(value, Real):
        return TYPES.index("double"), repr(float(value))
    return TYPES.index("string"), _escaped(str(value))


class _Keys:
    def __init__(self) -> None:
        self.known: dict[tuple[str, str], list[int]] = {}

    def data(self, owner: str, attributes: Mapping[Any, Any]) -> str:
        elements = ""
        for name, value in _scalars(attributes) if attributes else ():
            kind, text = _typed(value)
            key = self.known.setdefault((owner, name), [len(self.known), kind])
            key[1] = max(key[1], kind)
            elements += f'<data key="d{key[0]}">{text}</data>'
        return elements

    def declarations(self) -> str:
        return "".join(
            f'<key id="d{number}" for="{owner}" attr.name="{_escaped(name)}" '
            f'attr.type="{TYPES[kind]}"/>'
            for (owner, name), (number, kind) in self.known.items()
        )


def _element(graph: Any, keys: _Keys) -> str:
    ids = {node: _escaped(str(node)) for node in graph}
    if len(set(ids.values())) < len(ids):  # as with 1 and "1"
        ids = {node: str(number) for number, node in enumerate(graph)}
    return "".join(
        [
            f'<graph edgedefault="{"directed" if graph.is_directed() else "undirected"}">',
            keys.data("graph", graph.graph),
            *(
                f'<node id="{ids[node]}">{keys.data("node", attributes)}</node>'
                for node, attributes in graph.nodes(data=True)
            ),
            *(
                f'<edge source="{ids[a]}" target="{ids[b]}">{keys.data("edge", attributes)}</edge>'
                for a, b, attributes in graph.edges(data=True)
            ),
            "</graph>",
        ]
    )


def to_graphml(graphs: Sequence[Any]) -> str:
    """Line N of it is graph N, so that messages about lines make sense."""
    keys = _Keys()
    body = "\n".join(_element(graph, keys) for graph in graphs)
    start = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    return f"{start}{keys.declarations()}{body}</graphml>"


def _merged(named: dict[str, Any], name: str, value: Any) -> dict[str, Any]:
    if value is not None and name in named:
        raise ArgumentError(f"two of the graph's attributes would both be named {name!r}")
    return named if value is None else {name: value, **named}


def to_networkx(graph: Graph) -> Any:
    import networkx

    features = {name: column.tolist() for name, column in graph.node_features.items()}
    columns = _merged(features, "label", graph.node_labels)
    names = graph.node_names or []
    nodes: Sequence[Any] = names if len(set(names)) == graph.node_count else range(graph.node_count)
    made = networkx.Graph()
    made.graph.update(_merged(graph.properties, "class", graph.class_name))
    made.add_nodes_from(
        (node, {name: column[i] for name, column in columns.items()})
        for i, node in enumerate(nodes)
    )
    labels = graph.edge_labels
    made.add_edges_from(
        (nodes[a], nodes[b], {"label": labels[i]} if labels else {})
        for i, (a, b) in enumerate(graph.edges.tolist())
    )
    return made
