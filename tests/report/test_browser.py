import shutil
from dataclasses import replace

import numpy as np
import pytest

from gchgnn import demo_graphs
from gchgnn.graphs import Coded
from gchgnn.graphs.molecules import from_molecules

SECTIONS = ["data", "protocol", "scores", "held-out", "markers", "map", "loss", "types"]
NAMES = ["<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "=1+1", "$x^$", "分子 {{ 7 * 7 }}", "w" * 200]
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """A function that opens a report, checks what holds for every report, and gives the page."""
    page, requests, dialogs = browser.new_page(offline=True), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("dialog", lambda dialog: (dialogs.append(dialog.message), dialog.dismiss()))

    def open_report(path):
        page.goto(path.as_uri())
        assert [section.get_attribute("id") for section in page.locator("section").all()] == SECTIONS
        assert page.locator("section > h2 + p").count() == len(SECTIONS)
        assert page.evaluate("document.images.length > 3 && [...document.images].every(i => i.naturalWidth && i.alt)")
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
        assert not dialogs
        assert not page.locator("script").count()
        for width in 400, 1200:
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield open_report
    page.close()


def test_names_that_look_like_code_stay_text(report, visit):
    graphs = demo_graphs(60)
    names = np.array(NAMES)[np.arange(60) % 3 + 3 * (graphs.labels == "ring")]
    nodes = Coded(graphs.node_labels.codes, ("$x^$", "</svg>&", "分子", "a\x01b"))
    page = visit(report(replace(graphs, node_labels=nodes, labels=names, ids=names, name=NAMES[0]), controls=True))
    assert NAMES[0] in page.inner_text("h1")
    assert page.locator(".scores th[scope=row]").count() == 5
    assert sorted(page.locator(".confusion bdi").all_inner_texts()) == sorted(NAMES)
    assert sorted(page.locator("#map .legend li").all_inner_texts()) == sorted(NAMES)
    assert page.locator("#markers img").count()


@pytest.mark.filterwarnings("ignore:1 of 31 records")
def test_molecules_are_drawn_with_the_group_that_marks_their_class(report, visit):
    smiles = [f"{'C' * size}{group}" for size in range(1, 16) for group in ("Cl", "C(=O)O")]
    page = visit(report(from_molecules([*smiles, "not a molecule"]), ["chloride", "acid"] * 15 + [None]))
    acid, chloride = (" ".join(cards.locator("code").all_inner_texts()) for cards in page.locator(".cards").all())
    assert "O" in acid
    assert "Cl" in chloride
    assert "records skipped" in page.inner_text("#data")


def test_numeric_targets_are_all_scored_and_three_are_drawn(report, visit):
    graphs = demo_graphs(40)
    noise = np.random.default_rng(0).normal(size=(4, 40))
    page = visit(report(graphs, dict(zip(NAMES, np.diff(graphs.node_ptr) + noise, strict=False))))
    assert page.locator("#scores summary b").all_inner_texts() == NAMES[:4]
    assert page.locator("#held-out h3").all_inner_texts() == NAMES[:3]
    assert page.inner_text("#held-out").count("90% intervals hold") == 3
    assert "the first 3 have figures" in page.inner_text("#data")
