"""Graph files as other programs write and read them. networkx and SciPy are the oracles."""

import copy
import csv
import gzip
import io
import json
import os
import random
import resource
import socket
import subprocess
import threading
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from support import AWKWARD, SOURCE, ggsd, read_graphs, refused, totals

SAMPLES = SOURCE.parent / "shared/data/formats"
SANITIZED = os.environ["GGSD_SANITIZE"] != "none"


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def load(path, *options):
    """The graphs that ggsd finds in a file, and its notices."""
    result = ggsd("convert", path, "-", "--output-format", "graphml", *options)
    return list(nx.GraphMLReader()(string=result.stdout)), result.stderr


def edges_of(graph):
    return {frozenset(map(str, edge)) for edge in graph.edges}


def values(graph, name):
    return [value for _, value in graph.nodes(data=name)]


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_public_files_have_their_known_totals():
    if not SAMPLES.is_dir():
        pytest.skip(f"{SAMPLES} is absent")
    with open(SAMPLES / "expected.tsv") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            found = json.loads(ggsd("info", SAMPLES / row["file"], "--json").stdout)
            for total in ["graphs", "nodes", "edges"]:
                assert found[total] == int(row[total]), row["file"]


# ---- Edge lists ----

ROWS = "source,target,weight\nann,bob,1.5\nbob,cy,2\ncy,ann,1\ncy,dee,1\n"
BODY = ROWS.split("\n", 1)[1]
TRIANGLE_AND_TAIL = nx.Graph([("ann", "bob"), ("bob", "cy"), ("cy", "ann"), ("cy", "dee")])


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        BODY,
        ROWS.upper()[:21] + BODY,
        ROWS.replace(",", ";").replace(".", ","),
        BODY.replace(",", ";").replace(".", ","),
        ROWS.replace(",", "\t"),
        ROWS.replace(",", "  "),
        ROWS.replace(",", " , "),
        "\ufeff" + ROWS.replace("\n", "\r\n"),
        ROWS.replace("\n", "\r").rstrip(),
        "".join('"' + line.replace(",", '","') + '"\n' for line in ROWS.split()),
        "\n" + ROWS.replace("\n", "\n\n,,\n"),
        ROWS.replace("\n", ",,\n"),
        "Who knows whom, 2020\nA survey,,\n\n" + ROWS,
        "sep=;\n" + ROWS.replace(",", ";"),
        "Who knows whom\n" + BODY,
        "Who knows whom in our club\n" + ROWS.replace(",", " "),
        "# one, two\n% three\n" + ROWS.replace("bob,cy", "# four, five\nbob,cy"),
        '# say,"hi\n' + ROWS.replace("cy,dee", '"cy",dee'),
        "person1,person2,strength\n" + BODY,
        "who,whom,weight\n" + BODY,
        "# weight to from\n1.5 bob ann\n2 cy bob\n1 ann cy\n1 dee cy\n",
        ",From,To\n0,ann,bob\n1,bob,cy\n2,cy,ann\n3,cy,dee\n",
        ",0,1\n0,ann,bob\n1,bob,cy\n2,cy,ann\n3,cy,dee\n",
        "ann bob {'weight': 2, 'a': 1}\nbob cy {}\ncy ann {'a': 1, 'b': 2}\ncy dee {}\n",
        ROWS + "\ufeff" + ROWS,
    ],
)
def test_an_edge_list_however_it_was_saved(text):
    (graph,), _ = load(write("in.csv", text))
    assert list(graph) == list(TRIANGLE_AND_TAIL)
    assert edges_of(graph) == edges_of(TRIANGLE_AND_TAIL)


@pytest.mark.parametrize(
    "text",
    [
        "30 7\n7 99999999999\n",
        "a b\n30 7\n7 99999999999\n",
        "A small graph of ours\n30 7\n7 99999999999\n",
        "30   7\n#1\t2\n7\t99999999999\n",
        "3e+01 7.0\n7 99999999999 # the last\n",
    ],
)
def test_numbered_nodes_are_sorted_and_keep_their_numbers(text):
    (graph,), _ = load(write("in.txt", text))
    assert list(graph) == ["7", "30", "99999999999"]
    assert edges_of(graph) == edges_of(nx.Graph([(30, 7), (7, 99999999999)]))


def test_names_that_look_like_headers_or_comments_are_nodes():
    (graph,), _ = load(write("in.csv", "node1,node2\nnode2,#tag\n#tag,from\nfrom,x\nfrom,to\n"))
    assert list(graph) == ["node1", "node2", "#tag", "from", "x", "to"]


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ("who,whom\na,b\nb,c\n", "line 1 as an edge from 'who'"),
        ("#tag,a\na,b\n", "line 1 as a comment"),
        ("1,2\n2,NaN\n2,3\n", "'NaN' on line 2 as a node"),
        ("1;2\n2;1.000\n2;3\n", "'1.000' on line 2 as a node"),
        ("Friends\na,b\n", "skipped 1 line at the top"),
    ],
)
def test_a_doubtful_line_gets_a_notice(text, saying):
    assert saying in load(write("in.csv", text))[1]


def test_one_line_says_what_was_changed():
    text = "Source,Target,Type,Weight,Label,Year\n" + "".join(
        f"{row},1999\n" for row in ["a,b,Directed,2,x", "b,a,Directed,1,y", "c,c,Undirected,1,x"]
    )
    (graph,), notices = load(write("in.csv", text))
    assert (list(graph), list(graph.edges(data="label"))) == (["a", "b", "c"], [("a", "b", "x")])
    assert notices.splitlines() == [
        "ggsd: in.csv: ignored the direction of 2 edges, merged 1 repeated or reverse edge, "
        "dropped 1 conflicting edge label, dropped 1 self-loop, ignored the weight of 1 edge",
        "ggsd: in.csv: left out column 'Year'",
    ]
    (graph,), _ = load("in.csv", "--edge-labels", "year")
    assert graph.edges["a", "b"] == {"label": "1999"}


def test_a_column_of_graph_ids():
    graphs, _ = load(write("in.tsv", "src\tdst\tGraph ID\n1\t2\tb\n1\t2\ta\n2\t5\tb\n"))
    assert [values(graph, "name") for graph in graphs] == [["1", "2", "5"], ["1", "2"]]
    assert [graph.number_of_edges() for graph in graphs] == [2, 1]


# ---- Against networkx and SciPy ----


def attributed_graph():
    graph = nx.relabel_nodes(nx.gnp_random_graph(12, 0.3, 1), lambda node: f'é "{node}" <&>')
    graph.add_node("alone")
    graph.graph.update({"category": "toy", "energy": -1.5e-7})
    for i, (_, data) in enumerate(graph.nodes(data=True)):
        data.update(type="CNO"[i % 3], charge=i / 7, age=i, x=1.0, y=2.0, color="red")
    for i, (_, _, data) in enumerate(graph.edges(data=True)):
        data.update(relation="ab"[i % 2], weight=2.5)
    return graph


@pytest.mark.parametrize("name", ["in.graphml", "in.gml", "in.graphml.gz", "in.gml.gz"])
def test_attributes_that_networkx_wrote(name):
    graph = attributed_graph()
    (nx.write_gml if ".gml" in name else nx.write_graphml)(graph, name)
    (found,), notices = load(name)
    assert list(found.nodes(data=True)) == [
        (node, {"label": data["type"], "charge": data["charge"], "age": data["age"]})
        for node, data in graph.nodes(data=True)
    ]
    assert sorted(found.edges(data="label")) == sorted(graph.edges(data="relation"))
    assert (found.graph["class"], found.graph["energy"]) == ("toy", -1.5e-7)
    assert "took node labels from 'type'" in notices
    assert all(f"'{name}'" in notices.split("left out")[1] for name in ["x", "color"])

    (found,), _ = load(name, "--node-labels", "color", "--features", "X,y", "--drop", "classes")
    assert found.nodes["alone"] == {"label": "red", "x": 1.0, "y": 2.0}
    assert "class" not in found.graph
    refused("info", name, "--node-labels", "colour", status=1, saying="they have")
    refused("info", name, "--features", "type", status=1, saying="'C' for 'type'")


def test_networkx_and_scipy_read_what_we_write():
    graph = attributed_graph()
    nx.write_graphml(graph, "in.graphml")
    ggsd("convert", "in.graphml", "out.gml")
    found = nx.read_gml("out.gml")
    assert (list(found), edges_of(found)) == (list(graph), edges_of(graph))
    assert values(found, "node_label") == values(graph, "type")
    assert sorted(found.graph["feature_names"]) == ["age", "charge"]
    column = found.graph["feature_names"].index("charge")
    assert [row[column] for row in values(found, "features")] == values(graph, "charge")

    ggsd("convert", "in.graphml", "out.mtx.gz", "--drop", "all")
    expected = nx.to_numpy_array(graph, weight=None)
    np.testing.assert_array_equal(scipy.io.mmread("out.mtx.gz").toarray(), expected)

    nx.write_edgelist(nx.petersen_graph(), "in.edgelist")
    ggsd("convert", "in.edgelist", "out.txt")
    assert edges_of(nx.read_edgelist("out.txt")) == edges_of(nx.petersen_graph())


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric", "hermitian"])
def test_matrices_that_scipy_wrote(dense, symmetry):
    lower = np.tril(scipy.sparse.random(9, 9, 0.4, random_state=2).toarray(), -1)
    matrix = {
        "general": lower.T + np.eye(9),
        "symmetric": lower + lower.T + np.eye(9),
        "skew-symmetric": lower - lower.T,
        "hermitian": 1j * (lower - lower.T),
    }[symmetry]
    stored = matrix if dense else scipy.sparse.coo_matrix(matrix)
    scipy.io.mmwrite("in.mtx", stored, symmetry=symmetry)
    (graph,), _ = load("in.mtx")
    assert (len(graph), edges_of(graph)) == (9, edges_of(nx.from_numpy_array(lower)))


# ---- Corners of the specifications ----


def test_graphml_with_defaults_nesting_ports_and_drawings():
    text = """<?xml version="1.0" encoding="UTF-16"?>
    <!DOCTYPE graphml SYSTEM "graphml.dtd">
    <g:graphml xmlns:g="http://graphml.graphdrawing.org/xmlns" xmlns:y="y">
      <g:key id="k" attr.name="type" attr.type="string"><g:default>plain</g:default></g:key>
      <g:key id="d" for="node" yfiles.type="nodegraphics"/>
      <g:graph edgedefault="directed"><g:desc>edges come first</g:desc>
        <g:edge source="a" target="b::c" sourceport="p" directed="false"/>
        <g:node id="a"><g:port name="p"><g:data key="k">port</g:data></g:port>
          <g:data key="d"><y:Shape><y:NodeLabel>Ann<y:Model/></y:NodeLabel></y:Shape></g:data>
        </g:node>
        <g:node id="b">
          <g:graph edgedefault="directed">
            <g:node id="b::c"><g:data key="d"><y:NodeLabel>Cy</y:NodeLabel></g:data></g:node>
            <g:edge source="b::c" target="b"><g:data key="k"><![CDATA[<]]>&#233;</g:data></g:edge>
          </g:graph>
          <g:data key="k"> group </g:data><g:data key="d"><y:NodeLabel>Bob</y:NodeLabel></g:data>
        </g:node>
      </g:graph>
    </g:graphml>"""
    (graph,), notices = load(write("in.graphml", text.encode("utf-16")))
    assert dict(graph.nodes(data="label")) == {"Ann": "plain", "Bob": "group", "Cy": "plain"}
    assert list(graph.edges(data="label")) == [("Ann", "Cy", "plain"), ("Bob", "Cy", "<é")]
    assert "direction of 1 edge\n" in notices


def test_gml_with_comments_entities_lists_and_two_graphs():
    text = """# a comment
    Creator "x [" graph[edge[source -4 target 9 value 2]node[id 9 label "&Auml;&#x263A;&c"
    v 1 v 2.5E+1 graphics[x 1 Line[point[y 2]]]] node [ v 3 v 4 id -4 label "]#" ]]
    graph [ node [ label "no id" v 5 v 6 ] ]"""
    (first, second), _ = load(write("in.gml", text))
    assert values(first, "name") == ["Ä☺&c", "]#"]
    assert (values(first, "v"), values(first, "v_2")) == ([1, 3], [25, 4])
    assert (first.number_of_edges(), values(second, "name")) == (1, ["no id"])


# ---- TU data sets and folders ----

TU = {
    "S/S_A.txt": "1, 3\n3, 1\n2, 4\n4, 2\n",
    "S/S_graph_indicator.txt": "1\n2\n1\n2\n2\n",
    "S/S_graph_labels.txt": "-1\n1\n",
    "S/S_graph_attributes.txt": "0.5\n\N{MINUS SIGN}2\n",
    "S/S_node_labels.txt": "0\n1\n2\n3\n4\n",
    "S/S_node_attributes.txt": "".join(f" {node}.5, 1e{node}\n" for node in range(5)),
    "S/S_edge_labels.txt": "7\n7\n8\n8\n",
    "S/README.txt": "About S\n",
}


def test_a_tu_data_set_as_a_folder_and_a_zip():
    for name, text in TU.items():
        write(name, text)
    write("in.zip", zipped({**TU, "__MACOSX/S/._S_A.txt": "\0"}))
    ggsd("convert", "S", "copy/")
    ggsd("convert", "S", "copy.zip")
    with zipfile.ZipFile("copy.zip") as archive:
        assert archive.read("copy/copy_A.txt") == b"1, 2\n2, 1\n3, 4\n4, 3\n"
    for path in ["S", "in.zip", "copy", "copy.zip"]:
        graphs, notices = load(path)
        assert notices == ""
        assert [values(graph, "label") for graph in graphs] == [["0", "2"], ["1", "3", "4"]]
        assert values(graphs[1], "attribute_2") == [1e1, 1e3, 1e4]
        assert [(g.graph["class"], g.graph["attribute_1"]) for g in graphs] == [
            ("-1", 0.5),
            ("1", -2),
        ]
        assert list(graphs[1].edges(data="label")) == [("g1n0", "g1n1", "8")]
    refused("convert", "in.zip", "S/", status=1, saying="has files in it")


def test_a_folder_of_graph_files():
    write("in/10.csv.gz", gzip.compress(b"0,1\n") + gzip.compress(b"1,2\n"))
    write("in/2.gml", "graph [ node [ id 0 ] ]")
    write("in/more/a.g6", "DQc\n")
    for name in ["README.txt", ".hidden.csv", "photo.png"]:
        write(f"in/{name}", "no graph")
    graphs, notices = load("in")
    assert [len(graph) for graph in graphs] == [1, 3, 5]
    assert notices == "ggsd: in: left out file 'photo.png'\n"

    ggsd("convert", "data.g6", "each/", "--output-format", "gml")
    found = [nx.read_gml(path) for path in sorted(Path("each").iterdir())]
    assert [edges_of(graph) for graph in found] == [edges_of(graph) for graph in AWKWARD]


def test_graph_files_that_are_named_like_paperwork_are_not_lost():
    for name in ["citation.edges", "license.csv", "citation.txt", "LICENSE", "README.md"]:
        write(f"in/{name}", "0 1\n")
    for name in ["README.en.txt", "LICENSE.apache.TXT", "readme.txt.gz"]:
        write(f"in/{name}", "Read me\n")
    graphs, notices = load("in")
    assert (len(graphs), notices) == (2, "ggsd: in: left out file 'citation.txt'\n")


# ---- Writing ----


def test_standard_streams():
    text = ggsd("convert", "data.g6", "-", "--output-format", "graphml").stdout
    assert ggsd("convert", "-", "-", input=text).stdout == Path("data.g6").read_text()
    found = json.loads(ggsd("info", "-", "--json", input=text).stdout)
    assert found.items() >= totals(AWKWARD).items()
    refused("score", "-", "-", input=text, status=2, saying="only one input")
    refused(
        "info", "-", "--input-format", "gml", input=text, status=1, saying="standard input: line 1"
    )


def test_standard_input_may_be_a_socket_or_the_rest_of_a_file():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(b"A_\n")
        ours.shutdown(socket.SHUT_WR)
        assert ggsd("convert", "-", "-", stdin=theirs).stdout == "A_\n"
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.setblocking(False)
        late = threading.Timer(0.2, lambda: (ours.sendall(b"A_\n"), ours.shutdown(socket.SHUT_WR)))
        late.start()
        assert json.loads(ggsd("info", "/dev/stdin", "--json", stdin=theirs).stdout)["edges"] == 1
        late.join()
    with open(write("in.g6", "title\nA_\n"), "rb", buffering=0) as file:
        file.readline()
        assert ggsd("convert", "-", "-", stdin=file).stdout == "A_\n"


def test_nothing_is_lost_unless_it_is_dropped():
    write("in.zip", zipped(TU))
    refused("convert", "in.zip", "data.g6", status=2, saying="write GraphML (.graphml), or drop")
    refused("convert", "data.g6", "out.csv", status=2, saying="isolated nodes: write graph6")
    refused("convert", "data.g6", "out.mtx", status=2, saying="several graphs")
    refused("convert", "in.zip", "out.g6", "--drop", "colour", status=2, saying="not 'colour'")
    ggsd("convert", "in.zip", "out.g6", "--drop", "all")
    assert [len(graph) for graph in read_graphs("out.g6")] == [2, 3]
    assert "left out the node names" in ggsd("convert", write("in.csv", ROWS), "out.s6").stderr


def test_dot_keeps_text_as_text():
    write("in.csv", 'source,target,label\n"a""\\",<b>,&lt;\n')
    assert ggsd("convert", "in.csv", "-", "--output-format", "dot").stdout.splitlines() == [
        "graph g0 {",
        r'  0 [label="a\"\\"];',
        '  1 [label="<b>"];',
        '  0 -- 1 [label="&amp;lt;"];',
        "}",
    ]


# ---- Refusals ----

MATRIX = "%%MatrixMarket matrix coordinate real general\n"
STORED = gzip.compress(b"1 2\n3 4\n", compresslevel=0)


def graphml(inside):
    return f"<graphml>\n<graph>\n{inside}\n</graph></graphml>"


BAD_FILES = [
    ("csv", "source,target\na,b\nc\n", "line 3: an edge needs two ends"),
    ("csv", "source,target\nDoe, J,b\n", "line 2: the row has 3 cells"),
    ("csv", 'source,target\n"a\nb",c\n"d,e\n', "line 4: a quote is never closed"),
    ("csv", "Id,Label\n1,Ann\n2,Bob\n", "a table of nodes"),
    ("csv", "time,who,whom\n1,2,3\n", "name them source and target"),
    ("csv", "0,1,1,0\n1,0,0,0\n1,0,0,1\n0,0,1,0\n", "adjacency matrix"),
    ("csv", "a,b\nb,é\n".encode("latin-1"), "line 2: the byte 0xE9 is not UTF-8"),
    ("csv", ROWS.encode("utf-16"), "UTF-16"),
    ("txt", "1 2 3 4\n2 3\n3 4\n", "line 1: the row has 4 cells, but most have 2"),
    ("txt", "a|b\nb|c\n", "no row has an edge's two ends"),
    ("txt.gz", STORED.replace(b"3 4", b"3 5"), "damaged"),
    ("txt.gz", STORED[:-9], "cut short"),
    ("mtx", "3 3 0\n", "starts with %%MatrixMarket"),
    ("mtx", MATRIX + "2 3 0\n", "2 by 3"),
    ("mtx", MATRIX + "3 3 2\n1 2 1D+0\n", "ends after 1 of its 2"),
    ("mtx", MATRIX + "3 3 0\n1 2 1\n", "line 3: there are more entries"),
    ("mtx", MATRIX + "3 3 1\n0 2 1\n", "line 3: '0' is not a row"),
    ("gml", "graph [\nnode [ id 1 ]\nnode [ id 1 ] ]", "line 3: a second node has the id '1'"),
    ("gml", "graph [\nnode [ id 1 ]\n", "a ] is missing"),
    ("gml", "graph [\nedge [ source 1 ] ]", "line 2: an edge has no target"),
    ("graphml", graphml('<edge source="a" target="a"/>'), "line 3: the graph has no node"),
    ("graphml", graphml("<hyperedge/>"), "line 3: a graph has no place for a hyperedge"),
    ("graphml", graphml("")[:-5], "cut short"),
    ("graphml", "<gexf/>", "not <graphml>"),
    ("zip", zipped(TU)[:-30], "damaged or cut short"),
    ("zip", zipped(TU, zipfile.ZIP_STORED).replace(b"7\n7\n", b"6\n6\n"), "damaged"),
    ("zip", zipped({**TU, "S/S_A.txt": "1, 2\n"}), "S_A.txt: line 1: the edge joins graph 1 to"),
    ("zip", zipped({**TU, "S/S_node_labels.txt": "0\n"}), "1 rows, but there are 5 nodes"),
    ("zip", zipped({"S_A.txt": "1, 2\n", "S_graph_labels.txt": "1\n"}), "needs both"),
    ("zip", zipped({"a.png": ""}), "no file with the extension"),
    ("dot", "graph {}", "only written"),
    ("xlsx", "", "they are .g6"),
]


@pytest.mark.parametrize(("extension", "content", "saying"), BAD_FILES, ids=range(len(BAD_FILES)))
def test_a_bad_file_is_named_with_its_cause(extension, content, saying):
    refused("convert", write(f"bad.{extension}", content), "data.g6", status=1, saying=saying)


def packed(start, repeated, count, end=""):
    """gzip of a text that would be slow to build. `count` is rounded down to whole blocks."""
    block = 2**20 // len(repeated)
    parts = [gzip.compress(text.encode()) for text in (start, repeated * block, end)]
    return parts[0] + parts[1] * (count // block) + parts[2]


def comments_in_members(megabytes):
    """Lines of a Matrix Market file, which pack to less than the greatest ratio that is allowed."""
    line = f"%{random.Random(0).randbytes(11000).hex()}".ljust(2**20 - 1) + "\n"
    return gzip.compress(line.encode()) * megabytes


def test_all_members_of_a_gzip_file_are_read_however_large_or_padded():
    start, end = gzip.compress(f"{MATRIX}2 2 1\n".encode()), gzip.compress(b"1 2 1\n")
    (graph,), _ = load(write("in.mtx.gz", start + comments_in_members(130) + bytes(9) + end))
    assert graph.number_of_edges() == 1


def zip_that_claims(size):
    honest = zipped({"a.csv": "a" * 77})
    return honest.replace((77).to_bytes(4, "little"), size.to_bytes(4, "little"))


def zip_of_one_file_under_many_names():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("0000.g6", "\n" * 2**16)
        for number in range(1, 99):
            files.filelist.append(copy.copy(files.filelist[0]))
            files.filelist[-1].filename = f"{number:04}.g6"
    return archive.getvalue()


def many_defaults():
    keys = "".join(f'<key id="k{i}"><default>{"1" * 800}</default></key>' for i in range(100))
    nodes = "".join(f'<node id="{i}"/>' for i in range(9999))
    return f"<graphml>{keys}<graph>{nodes}</graph></graphml>"


def many_keys():
    return "<graphml>" + "".join(f'<key id="{i}"/>' for i in range(70000))


def billion_laughs():
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))
    return f'<!DOCTYPE graphml [<!ENTITY e0 "ha">{entities}]><graphml>&e9;</graphml>'


def tu_of_lone_nodes(count, **parts):
    files = {"A": "", "graph_indicator": "".join(f"{i + 1}\n" for i in range(count)), **parts}
    return zipped({f"S_{part}.txt": text for part, text in files.items()})


def tu_with_a_long_name(part):
    names = {f"{part}_names": "0," + "a" * 2**20}
    return tu_of_lone_nodes(9999, **{part: "0\n" * 9999}, **names)


def graph6_size(nodes):
    return "~~" + "".join(chr(63 + (nodes >> shift & 63)) for shift in range(30, -1, -6))


def complete_graph6(nodes):
    return packed(graph6_size(nodes), "~", 2**20 * 96, "~" * (nodes * (nodes - 1) // 12 % 2**20))


HUGE = MATRIX + f"{2**24} {2**24} 0\n"
DENSE = "%%MatrixMarket matrix array real general\n8000 8000\n"
TOO_MUCH = "file of this size"
PAST_LIMITS = {
    "graph6 nodes": ("g6", lambda: graph6_size(2**36 - 1), "68719476735 nodes"),
    "sparse6 nodes": ("s6", lambda: ":~~~~~~~~" + "?" * 11, "68719476735 nodes"),
    "sparse6 records": ("s6", lambda: f":{graph6_size(2**20)}\n" * 10**6, TOO_MUCH),
    "graph6 records": ("g6.gz", lambda: packed("", "?\n", 2**25), TOO_MUCH),
    "graph6 edges": ("g6.gz", lambda: complete_graph6(34812), "more edges than"),
    "sparse6 edges": ("s6.gz", lambda: packed(":A", "?", 2**26), "more edges than"),
    "matrix nodes": ("mtx", lambda: MATRIX + f"{2**36} {2**36} 1\n1 2 1\n", "68719476736 nodes"),
    "matrix entries": ("mtx", lambda: MATRIX + f"9 9 {2**50}\n", "ends after 0"),
    "matrix edges": ("mtx.gz", lambda: packed(DENSE, "1\n", 2**26 - 2**20), "more edges than"),
    "TU graph": ("zip", lambda: tu_of_lone_nodes(0, graph_indicator=f"{2**36}"), "not a graph"),
    "TU graphs": ("zip", lambda: tu_of_lone_nodes(0, graph_indicator=f"{2**24}"), TOO_MUCH),
    "TU nodes": ("zip", lambda: tu_of_lone_nodes(0, graph_indicator="1\n" * 2**25), TOO_MUCH),
    "TU node labels": ("zip", lambda: tu_with_a_long_name("node_labels"), TOO_MUCH),
    "TU classes": ("zip", lambda: tu_with_a_long_name("graph_labels"), TOO_MUCH),
    "TU features": ("zip", lambda: tu_with_a_long_name("node_attributes"), TOO_MUCH),
    "TU properties": ("zip", lambda: tu_with_a_long_name("graph_attributes"), TOO_MUCH),
    "zip records": ("zip", lambda: zipped({f"{i}.mtx": HUGE for i in range(20000)}), ": 1.mtx: "),
    "zip size": ("zip", lambda: zip_that_claims(2**31), "more than the limit"),
    "zip ratio": ("zip", lambda: zip_that_claims(2**29), "100 times its size"),
    "zip overlap": ("zip", zip_of_one_file_under_many_names, "its files overlap"),
    "gzip ratio": ("txt.gz", lambda: packed("", "\n", 2**32), "100 times its size"),
    "gzip members": ("mtx.gz", lambda: comments_in_members(1025), "more than the limit"),
    "gzip in zip": ("zip", lambda: zipped({"a.g6.gz": packed("", "\n", 2**32)}), "100 times"),
    "cells": ("csv", lambda: "a," * 70000, "at most 65536 cells"),
    "row": ("csv", lambda: "a" * 2**24 + ",b", "a row may have at most"),
    "molecules": ("smi.gz", lambda: packed("", "C\n", 2**25), TOO_MUCH),
    "column name": ("csv", lambda: "smiles," + "a" * 2**20 + "\nC,1" * 9999, TOO_MUCH),
    "missing cells": ("csv", lambda: "smiles" + ",a" * 60000 + "\nC," * 10**5, TOO_MUCH),
    "open quotes": ("csv", lambda: "smiles,a\n" + "C,1\n" * 99 + 'a","b\n' * 10**5, TOO_MUCH),
    "GML nesting": ("gml", lambda: "graph [ " + "a [ " * 1000, "nest at most 256"),
    "GML nodes": ("gml.gz", lambda: packed("graph[", "node[]", 21 * 2**20, "]"), TOO_MUCH),
    "GML graphs": ("gml.gz", lambda: packed("", "graph[]", 2**24), TOO_MUCH),
    "GML attributes": ("gml", lambda: "graph [ node [ " + "a 1 " * 70000, "65536 attributes"),
    "XML nesting": ("graphml", lambda: "<graphml>" + "<a>" * 1000, "nest at most 256"),
    "XML entities": ("graphml", billion_laughs, "entities"),
    "XML first tag": ("graphml.gz", lambda: packed('<graphml a="', "a", 2**26), "a tag may have"),
    "XML comment": ("graphml.gz", lambda: packed("<graphml><!--", "a", 2**26), "a tag may have"),
    "GraphML keys": ("graphml", many_keys, "65536 attributes"),
    "GraphML defaults": ("graphml", many_defaults, TOO_MUCH),
}


def limit_memory():
    if not SANITIZED:  # AddressSanitizer reserves terabytes
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


@pytest.mark.parametrize("case", PAST_LIMITS)
def test_a_file_past_a_limit_is_refused_in_little_memory(case):
    extension, make, saying = PAST_LIMITS[case]
    if SANITIZED and (extension.endswith(".gz") or case in ("TU nodes", "gzip in zip")):
        pytest.skip("it unpacks to too much for the sanitizers' pace")
    path = write(f"big.{extension}", make())
    refused("info", path, status=1, saying=saying, preexec_fn=limit_memory)


@pytest.mark.parametrize(
    ("command", "path"),
    [(["info"], "-"), (["sample", "-n", "1", "-o", "new.g6"], "/dev/stdin")],
    ids=["graphs", "model"],
)
def test_an_endless_pipe_is_refused_in_little_memory(command, path):
    if SANITIZED:
        pytest.skip("it reads too much for the sanitizers' pace")
    with subprocess.Popen(["yes", "1 2"], stdout=subprocess.PIPE) as endless:
        options = {"stdin": endless.stdout, "preexec_fn": limit_memory}
        refused(*command, path, status=1, saying="536870912 bytes for a pipe", **options)


def test_a_file_that_is_too_large_is_refused_unread():
    os.truncate(write("big.g6", ""), 2**30 + 1)
    result = ggsd("info", "big.g6", status=1, preexec_fn=limit_memory)
    assert "larger than the limit of 1073741824 bytes" in result.stderr
