"""The built book, page by page, as a reader gets it. ``make test`` builds it first."""

from ast import literal_eval
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from sphinx_external_toc.parsing import parse_toc_yaml

from tcmlib import TCMClassifier
from tcmlib._sphinx.chromium import chromium
from tcmlib._sphinx.sources import book_root, chapter_notebooks, read_parameters
from tcmlib.datasets import load_dataset
from tcmlib.experiments import cross_validate_p
from tcmlib.measures import KNNMeasure
from tests.book.pages import (
    DESKTOP,
    PHONE,
    layout_faults,
    open_page,
    press,
    shown_number,
    unfold,
    watched_page,
)

pytestmark = pytest.mark.slow

SITE = book_root() / "_build" / "html"
PAGES = list(parse_toc_yaml(book_root() / "_toc.yml"))
MAX_PAGE_BYTES = 1_000_000


@pytest.fixture(scope="module")
def browser():
    assert (SITE / "index.html").exists(), "Build the book first: make book"
    with chromium() as started:
        yield started


@cache
def parsed(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@cache
def anchors(path):
    return {"", *(element["id"] for element in parsed(path).select("[id]"))}


def broken_links(path):
    for link in parsed(path).select("a[href]"):
        url = urlsplit(link["href"])
        if url.scheme:
            continue
        target = (path.parent / unquote(url.path)).resolve() if url.path else path
        if not target.is_file() or (url.fragment and unquote(url.fragment) not in anchors(target)):
            yield f"broken link: {link['href']}"


@pytest.mark.parametrize("name", [*PAGES, "search", "genindex"])
def test_page_has_no_fault(browser, name):
    path = SITE / f"{name}.html"
    with watched_page(browser) as (page, faults):
        open_page(page, path)
        unfold(page)
        # Both ends of every slider, and so every figure's script, must run without error.
        for slider in page.locator(".tcm-figure input").all():
            slider.press("Home")
            slider.press("End")
        for theme in ("light", "dark"):
            page.emulate_media(color_scheme=theme)
            page.wait_for_function(
                "theme => document.documentElement.dataset.theme === theme", arg=theme
            )
            for viewport in (DESKTOP, PHONE):
                page.set_viewport_size(viewport)
                faults += [
                    f"{theme}, {viewport['width']} px: {each}" for each in layout_faults(page)
                ]
    assert faults + list(broken_links(path)) == []
    assert path.stat().st_size < MAX_PAGE_BYTES
    assert str(book_root()) not in path.read_text(encoding="utf-8")


def test_the_front_page_opens_and_has_one_search_bar(browser):
    with watched_page(browser) as (page, faults):
        page.goto((SITE / "index.html").as_uri())
        page.wait_for_url(f"**/{PAGES[0]}.html")
        assert page.locator(".search-button-field:visible, .search-button:visible").count() == 1
        page.goto(f"{(SITE / 'search.html').as_uri()}?q=exchangeability")
        page.locator("#search-results li a").first.wait_for()
    # A page opened from disk may not fetch the others, which search does for its excerpts.
    assert [fault for fault in faults if fault.startswith("outside")] == []


def test_every_notebook_is_a_chapter():
    assert {f"notebooks/{name}" for name in chapter_notebooks()} <= set(PAGES)


def test_the_first_experiment_shows_pythons_numbers(browser):
    parameters = read_parameters(chapter_notebooks()["first_experiment"])
    defaults = {each.name: literal_eval(each.default) for each in parameters}
    result = cross_validate_p(
        TCMClassifier(KNNMeasure(n_neighbors=defaults["n_neighbors"])),
        *load_dataset("ionosphere", return_X_y=True),
        random_state=defaults["seed"],
    )
    with watched_page(browser) as (page, faults):
        open_page(page, SITE / "notebooks" / "first_experiment.html")
        for significance in (0.05, 0.1, 0.15, 0.2):
            assert shown_number(page, "significance") == significance
            expected = 100 * result.summary(significance).iloc[0]
            for rate in ("error", "certain", "uncertain", "empty"):
                assert shown_number(page, rate) == pytest.approx(expected[rate], abs=0.051)
            press(page, "significance", "ArrowRight", 5)
    assert faults == []
