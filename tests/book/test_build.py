"""The build's own machinery, on a small book with the real settings."""

import shutil

import pytest
import yaml
from bs4 import BeautifulSoup

from tcmlib._sphinx import execution
from tcmlib._sphinx.build import build_pdf, build_site
from tcmlib._sphinx.sources import book_root
from tests.book.notebooks import code, text, write_notebook

pytestmark = pytest.mark.slow

PARAMETERS = code("size = 3  # How many <rows> | columns.", "parameters")
FIGURE = """\
import matplotlib.pyplot as plt
from tcmlib.notebook import say, show
show(plt.subplots()[1], "Empty axes")
say(f"There are **{size}**, or $n$.")"""


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "source"
    shutil.copytree(book_root() / "book" / "_static", root / "book" / "_static")
    config = yaml.safe_load((book_root() / "_config.yml").read_text())
    (root / "book" / "references.bib").touch()
    config["sphinx"]["config"]["tcmlib_warm_studies"] = False
    (root / "_config.yml").write_text(yaml.dump(config))
    toc = {"format": "jb-book", "root": "book/index", "chapters": [{"file": "notebooks/toy"}]}
    (root / "_toc.yml").write_text(yaml.dump(toc))
    (root / "book" / "index.md").write_text("# Front\n\n```{tcmlib-parameters}\n```\n")
    return root


def write_chapter(root, *cells, title="# Toy"):
    write_notebook(root / "notebooks" / "toy.ipynb", text(title), PARAMETERS, *cells)


def article(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser").article


def test_a_chapter_becomes_a_page_and_a_pdf(root, tmp_path):
    solution = [text("Like so.", "solution"), code("print(6 * 7)", "solution")]
    write_chapter(root, code(FIGURE), text("Try it.", "exercise"), *solution, text("The end."))
    site = build_site(root, tmp_path / "work")
    page = article(site / "notebooks" / "toy.html")
    assert page.img["alt"] == "Empty axes"
    assert page.select_one(".cell_output p strong").text == "3"
    assert page.select_one(".exercise").text.strip() == "Try it."
    assert page.select_one("details.solution").text.split()[-1] == "42"
    cells = [cell.text for cell in article(site / "book" / "index.html").select("td")]
    assert cells == ["size", "3", "How many <rows> | columns."]
    assert b"/Subtype /Image" in build_pdf(root, tmp_path / "work").read_bytes()


def test_code_runs_again_when_the_library_changes_but_not_the_prose(root, tmp_path, monkeypatch):
    log = tmp_path / "runs.txt"
    record = code(f"print('ran', file=open({str(log)!r}, 'a'), flush=True)")
    for title, library, runs in [("# One", "a", 1), ("# Two", "a", 1), (None, "b", 2)]:
        if title:
            write_chapter(root, record, title=title)
        monkeypatch.setattr(execution, "source_digest", lambda *_, digest=library: digest)
        build_site(root, tmp_path / "work")
        assert log.read_text().count("ran") == runs


def test_warnings_fail_the_build_every_time(root, tmp_path, capsys):
    write_chapter(
        root, code("import matplotlib.pyplot as plt, warnings\nwarnings.warn('Oh')\nplt.plot();")
    )
    for _ in range(2):
        with pytest.raises(ValueError, match="did not build cleanly"):
            build_site(root, tmp_path / "work")
        messages = capsys.readouterr().err
        assert "no alt text" in messages and "stderr" in messages


def test_a_failing_chapter_is_named_with_its_error(root, tmp_path, capsys):
    write_chapter(root, code("size / 0"))
    with pytest.raises(ValueError, match="did not build cleanly"):
        build_site(root, tmp_path / "work")
    messages = capsys.readouterr().err
    assert "toy.ipynb failed" in messages and "ZeroDivisionError" in messages
