"""Sheets and reports, read back as XML."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import AWKWARD, ggsd, refused, totals

SVG = "{http://www.w3.org/2000/svg}"


def texts(root):
    return [element.text for element in root.iter(f"{SVG}text")]


def test_a_sheet_has_every_node_and_edge_inside_it():
    ggsd("draw", "data.g6", "-o", "sheet.svg", "--size", 200)
    root = ElementTree.parse("sheet.svg").getroot()
    circles = list(root.iter(f"{SVG}circle"))
    assert len(circles) == totals(AWKWARD)["nodes"]
    lines = sum(path.get("d").count("M") for path in root.iter(f"{SVG}path"))
    assert lines == totals(AWKWARD)["edges"]
    for circle in circles:
        x, y, radius = (int(circle.get(name)) for name in ("cx", "cy", "r"))
        assert radius <= min(x, y) <= max(x, y) <= 4 * 200 - radius
    assert "10 nodes, 15 edges" in texts(root)


def test_streams_give_the_same_sheet():
    ggsd("draw", "data.g6", "-o", "sheet.svg")
    piped = ggsd("draw", "-", "-o", "-", input=Path("data.g6").read_text()).stdout
    assert piped == Path("sheet.svg").read_text()


def test_a_sheet_says_what_it_leaves_out_and_keeps_text_as_text():
    title = "<b a='1'>&\""
    beside = ["--beside", "data.g6", "--beside-title", title]
    root = ElementTree.fromstring(ggsd("draw", "data.g6", "-n", 3, *beside, "-o", "-").stdout)
    assert title in texts(root)
    assert texts(root).count(f"the first 3 of {len(AWKWARD)}") == 2


def test_a_report_has_the_scores_a_baseline_and_the_distributions():
    for name, seed in (("new", 0), ("real", 1), ("train", 2)):
        ggsd("dataset", "tree", "-n", 8, "--seed", seed, "-o", f"{name}.g6")
    options = ["--train", "train.g6", "--valid", "tree", "--json", "--report", "report.html"]
    scores = json.loads(ggsd("score", "new.g6", "real.g6", *options).stdout)
    page = Path("report.html").read_text()
    assert not re.search(r"<script|<link|src=|href=|url\(", page)
    root = ElementTree.fromstring(page)
    cells = [["".join(cell.itertext()) for cell in row] for row in root.iter("tr")]
    rows = {row[0]: row[1:4] for row in cells}
    assert rows[""] == ["generated", "baseline", "floor"]
    assert rows["spectrum"][0] == f"{scores['spectrum']:.3g}"
    assert rows["degree"][1] == rows["degree"][2] == f"{scores['degree_floor']:.3g}"
    assert float(rows["valid"][1][:-1]) < 50 < float(rows["valid"][0][:-1])
    assert len(list(root.iter(f"{SVG}circle"))) == 2 * 6 * 64
    for kind in ("real", "baseline", "generated"):
        assert len(root.findall(f".//figure/svg/path[@class='{kind}']")) == 5


def test_a_report_on_molecules_has_a_legend_and_counts_the_unreadable():
    Path("new.smi").write_text("C(\nCC(=O)[O-]\nN#CC=C\nC\n")
    Path("real.smi").write_text("CCO\nc1ccncc1\nC[Se]C\n")
    ggsd("score", "new.smi", "real.smi", "--valid", "molecule", "--report", "report.html")
    root = ElementTree.parse("report.html").getroot()
    assert {"C", "N", "O-", "Se", "single", "double", "triple"} <= set(texts(root))
    rows = {row[0].text: "".join(row[1].itertext()) for row in root.iter("tr")}
    assert rows["valid"] == "75.0%"
    assert "edge_labels" in rows


def test_long_text_is_cut_between_characters():
    sheet = ggsd(
        "draw", "data.g6", "--size", 900, "--columns", 9, "--title", "語é" * 999, "-o", "-"
    )
    assert re.fullmatch("[語é]+…", texts(ElementTree.fromstring(sheet.stdout))[0])


@pytest.mark.parametrize("text", ["@\n", "A_\n", None])
def test_a_report_on_awkward_graphs_has_only_numbers(text):
    if text:
        Path("data.g6").write_text(text)
    ggsd("score", "data.g6", "data.g6", "--report", "report.html")
    assert not re.search("nan(?!t)|inf", Path("report.html").read_text())
    ElementTree.parse("report.html")


@pytest.mark.parametrize(
    ("line", "status", "saying"),
    [
        ("draw data.g6 -o new.png", 2, "use .svg"),
        ("draw data.g6 -o data.g6", 2, "is an input"),
        ("draw data.g6 -o new.svg --size 31", 2, "from 32"),
        ("draw data.g6 -o missing/new.svg", 1, "missing/new.svg"),
        ("score data.g6 data.g6 --report data.g6", 2, "use .html"),
        ("score data.g6 data.g6 --report missing/new.html", 1, "missing/new.html"),
    ],
)
def test_refusals(line, status, saying):
    refused(*line.split(), status=status, saying=saying)
