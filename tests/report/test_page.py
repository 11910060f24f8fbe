import re
import sys

import numpy as np
import pytest

from gchgnn import GraphCollection, InputError, demo_graphs
from gchgnn.report import check_report


def text_of(path):
    return " ".join(re.sub(r"<[^>]*>", " ", path.read_text("utf-8").partition("<body>")[2]).split())


@pytest.mark.parametrize(("name", "message"), [("report.pdf", r"end in \.html"), ("no/report.html", "folder")])
def test_a_path_that_cannot_be_written_is_refused(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        check_report(tmp_path / name)


def test_missing_libraries_are_named_with_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "jinja2", None)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(InputError, match=r'matplotlib and jinja2.*pip install "\.\[report\]"'):
        check_report(tmp_path / "report.htm")


@pytest.mark.parametrize(
    ("options", "sentences"),
    [
        ({"y": [None] * 20}, ["There are no labels", "nothing could be tested", "no predictions to explain"]),
        ({"folds": 0, "epochs": 0}, ["No graphs were held out", "was not trained"]),
        ({"preset": "paper"}, ["paper preset", "controls were not run"]),
    ],
)
def test_a_section_without_data_says_so(report, options, sentences):
    path = report(demo_graphs(20), **options)
    assert [sentence for sentence in sentences if sentence not in text_of(path)] == []
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("sizes", [[1, 1], [0, 1]])
def test_graphs_of_one_node_or_none_get_a_report(report, sizes):
    graphs = GraphCollection.from_edges(sizes * 4, np.empty((0, 2), int), labels=["a", "b"] * 4)
    assert "8 graphs" in text_of(report(graphs))


def test_identical_graphs_have_no_map(report):
    assert "there is no map" in text_of(report(demo_graphs(1)[[0] * 4], [None] * 4))


def test_many_classes_are_capped_and_the_page_says_so(report):
    text = text_of(report(demo_graphs(70), [f"class {n % 35}" for n in range(70)]))
    for sentence in "The 24 rarest classes", "Only 8 of the 35 classes", "27 other classes":
        assert sentence in text
