"""Build the book as a site, or as a PDF."""

import shutil
from pathlib import Path

from jupyter_book.sphinx import build_sphinx

from tcmlib._sphinx.chromium import chromium
from tcmlib._sphinx.sources import ROOT_PAGE

_PRINT_SCALE = 0.8
# Printing lays the page out at this width in CSS pixels: A4, less the margins.
_PRINT_WIDTH = round(680 / _PRINT_SCALE)


def build_site(root: Path, work: Path, builder: str = "html") -> Path:
    """Build the book at ``root`` into a folder under ``work``, with warnings as errors."""
    status = build_sphinx(
        root,
        work / builder,
        noconfig=True,
        path_config=root / "_config.yml",
        confoverrides={
            "external_toc_path": (root / "_toc.yml").as_posix(),
            "latex_individualpages": False,
        },
        builder=builder,
        warningiserror=True,
        keep_going=True,
    )
    if status != 0:
        # Sphinx warns about a page only when it reads it, so the next build must read all again.
        shutil.rmtree(work / ".doctrees", ignore_errors=True)
        if isinstance(status, KeyboardInterrupt):
            raise status
        raise ValueError("The book did not build cleanly. The messages above say why.")
    return work / builder


def build_pdf(root: Path, work: Path) -> Path:
    """Build the book as one long page, and print that with Chromium."""
    with chromium() as browser:
        site = build_site(root, work, "singlehtml")
        # Sphinx writes the page into its source's folder, but links its styles from the top.
        whole = Path(shutil.copyfile(site / f"{ROOT_PAGE}.html", site / "whole.html"))
        page = browser.new_page(viewport={"width": _PRINT_WIDTH, "height": 1000})
        page.emulate_media(media="print", color_scheme="light")
        page.goto(whole.resolve().as_uri(), timeout=0)
        page.evaluate(
            """async () => {
                document.querySelectorAll("details:not(.hide)").forEach((box) => (box.open = true));
                // A link to a file on this machine is no use to a reader of the PDF.
                for (const link of document.querySelectorAll("a[href]")) {
                    if (link.protocol !== "file:") continue;
                    const id = link.hash.split("#").at(-1);
                    if (id && document.getElementById(id)) link.href = `#${id}`;
                    else link.removeAttribute("href");
                }
                await window.MathJax?.startup?.promise;
                // The interactive figures take two frames to redraw at a new width.
                await new Promise(requestAnimationFrame);
                await new Promise(requestAnimationFrame);
            }"""
        )
        page.pdf(
            path=work / "book.pdf",
            format="A4",
            scale=_PRINT_SCALE,
            margin={"top": "16mm", "bottom": "18mm", "left": "15mm", "right": "15mm"},
            print_background=True,
            display_header_footer=True,
            header_template="<span></span>",
            footer_template='<span class="pageNumber" style="font-size:9px;margin:auto"></span>',
            outline=True,
            tagged=True,
        )
    return work / "book.pdf"
