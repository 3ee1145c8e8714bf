"""Directives that write the reference pages from the source, so that the two cannot drift."""

import json
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path

import click
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

from tcmlib import course
from tcmlib._sphinx.sources import read_parameters
from tcmlib.cli import _group

logger = logging.getLogger(__name__)


class _Generated(SphinxDirective):
    """A directive that stands for the Markdown that its ``lines`` give."""

    def lines(self) -> Iterator[str]:
        raise NotImplementedError

    def run(self) -> list[nodes.Node]:
        return self.parse_text_to_nodes("\n".join(self.lines()), allow_section_headings=True)


class Commands(_Generated):
    """The help of every command."""

    def lines(self) -> Iterator[str]:
        yield from self._help(click.Context(_group, info_name="tcmlib", terminal_width=78))

    def _help(self, context: click.Context) -> Iterator[str]:
        command = context.command
        if context.parent:
            yield f"## {context.command_path}"
        yield f"```text\n{command.get_help(context)}\n```"
        if isinstance(command, click.Group):
            for name in command.list_commands(context):
                if subcommand := command.get_command(context, name):
                    yield from self._help(click.Context(subcommand, context, name))


class Parameters(_Generated):
    """A table of parameters for each notebook, in the order of the book."""

    def lines(self) -> Iterator[str]:
        for docname in self.config.external_site_map:
            path = Path(self.env.srcdir, docname).with_suffix(".ipynb")
            if not path.exists():
                continue
            self.env.note_dependency(str(path))
            parameters = read_parameters(path)
            if not parameters or not all(each.description for each in parameters):
                logger.warning(f"{path.name} needs a parameters cell with a comment on each name.")
            yield f"\n**`{path.name}`**: {{doc}}`/notebooks/{path.stem}`\n"
            yield "| Parameter | Default | Meaning |\n|---|---|---|"
            for each in parameters:
                meaning = re.sub(r"([|<*$])", r"\\\1", each.description)
                yield f"| `{each.name}` | `{' '.join(each.default.split())}` | {meaning} |"


class Assignments(_Generated):
    """A link to the student copy of each assignment. The sources hold the solutions."""

    def lines(self) -> Iterator[str]:
        self.env.note_reread()  # Every build must write the files, even if the page is unchanged.
        top = "../" * self.env.docname.count("/")
        for path in course.write_student_copies(Path(self.env.app.outdir, "assignments")):
            title = json.loads(path.read_bytes())["metadata"]["title"]
            yield f'- <a href="{top}assignments/{path.name}" download>{escape(title)}</a>'


def register(app: Sphinx) -> None:
    """Add the directives."""
    app.add_directive("tcmlib-assignments", Assignments)
    app.add_directive("tcmlib-commands", Commands)
    app.add_directive("tcmlib-parameters", Parameters)
