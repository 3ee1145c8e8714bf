"""The workbook in which a teacher marks the written answers. Rows are added, never removed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import sha256
from io import BytesIO
from math import ceil
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from nbgrader.api import Comment, Grade
from openpyxl import Workbook, load_workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill

from tcmlib._io.files import write_files

_FORMAT = "tcmlib written answers, format 1"
_SHEET = "Answers"
_WIDTHS = {
    "assignment": 14,
    "question": 12,
    "student": 18,
    "answer": 70,
    "mark": 7,
    "out of": 7,
    "comment": 36,
    "model answer": 90,
    "status": 10,
    "key": 12,
}
_REPLACED = "replaced"


@dataclass(frozen=True)
class Answer:
    """A written answer as it stands now, with its entries in the gradebook."""

    student: str
    text: str
    model: str
    grade: Grade
    comment: Comment

    @property
    def place(self) -> str:
        """Whose answer to which question this is."""
        return f"{self.grade.assignment.name}/{self.grade.name}/{self.grade.student.id}"

    @property
    def key(self) -> str:
        """Ties a mark to the very words that earned it."""
        return f"{self.place}/{sha256(ascii(self.text).encode()).hexdigest()[:8]}"


def exchange_marks(path: Path, answers: Iterable[Answer]) -> None:
    """Copy the workbook's marks to the gradebook's entries, and add a row for each new answer."""
    by_place = {answer.place: answer for answer in answers}
    book = _open(path)
    sheet = book[_SHEET]
    header = [cell.value for cell in sheet[1]]
    if missing := [name for name in _WIDTHS if name not in header]:
        raise ValueError(f"{path} has lost its column {missing[0]!r}. Put that heading back.")
    rows = [dict(zip(header, cells, strict=True)) for cells in sheet.iter_rows(min_row=2)]
    rows = [row for row in rows if row["key"].value]

    changed = False
    current = []
    for row in rows:
        answer = by_place.get(str(row["key"].value).rpartition("/")[0])
        if answer is None:
            continue
        status = None if answer.key == row["key"].value else _REPLACED
        if status is None:
            current.append((row, answer))
        if (row["status"].value == _REPLACED) != bool(status):
            row["status"].value, changed = status, True
            row["answer"].font = Font(strike=bool(status))
            answer.grade.manual_score = answer.comment.manual_comment = None
    for row, answer in current:
        if (mark := _mark(path, row["mark"], answer.grade.max_score)) is not None:
            answer.grade.manual_score, answer.grade.needs_manual_grade = mark, False
        if row["comment"].value is not None:
            answer.comment.manual_comment = str(row["comment"].value)

    listed = {answer.place for _, answer in current}
    for place, answer in sorted(by_place.items()):
        if place not in listed and answer.grade.auto_score is None:
            _append(sheet, header, _entries(answer))
            changed = True
    if changed:
        content = BytesIO()
        book.save(content)
        write_files(path.parent, {path.name: content.getvalue()})


def _open(path: Path) -> Workbook:
    if path.exists():
        try:
            book = load_workbook(path)
        except (BadZipFile, KeyError):
            raise ValueError(f"{path} is not a workbook. Save it as .xlsx again.") from None
        if _SHEET not in book:
            raise ValueError(f"{path} has lost its sheet {_SHEET!r}. Put that name back.")
        return book
    book = Workbook()
    book.properties.description = _FORMAT
    sheet = book.active
    sheet.title, sheet.freeze_panes = _SHEET, "A2"
    sheet.append(list(_WIDTHS))
    for cell in sheet[1]:
        cell.font = Font(bold=True)
        sheet.column_dimensions[cell.column_letter].width = _WIDTHS[cell.value]
    return book


def _mark(path: Path, cell: Any, out_of: float) -> float | None:
    text = "" if cell.value is None else str(cell.value).strip()
    if not text:
        return None
    try:
        if 0 <= (mark := float(text.replace(",", "."))) <= out_of:
            return mark
    except ValueError:
        pass
    raise ValueError(
        f"{path}, cell {cell.coordinate}: a mark is a number from 0 to {out_of:g}; got {text!r}."
    )


def _entries(answer: Answer) -> dict[str, Any]:
    return {
        "assignment": answer.grade.assignment.name,
        "question": answer.grade.name,
        "student": answer.student,
        "answer": answer.text,
        "mark": answer.grade.manual_score,
        "out of": answer.grade.max_score,
        "comment": answer.comment.manual_comment,
        "model answer": answer.model,
        "key": answer.key,
    }


def _append(sheet: Any, header: list[Any], entries: Mapping[str, Any]) -> None:
    row = sheet.max_row + 1
    for name, value in entries.items():
        cell = sheet.cell(row, header.index(name) + 1)
        cell.alignment = Alignment(vertical="top", wrap_text=name != "key")
        if isinstance(value, str):
            cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value.encode(errors="replace").decode())
            cell.data_type = "s"  # Never a formula.
        else:
            cell.value = value
        if name in ("mark", "comment"):
            cell.fill = PatternFill("solid", fgColor="FFF8D0")
    # Spreadsheets do not fit a row to wrapped text until it is edited.
    lines = max(
        sum(ceil((len(line) + 1) / _WIDTHS[name]) for line in entries[name].split("\n"))
        for name in ("answer", "model answer")
    )
    sheet.row_dimensions[row].height = min(15 * (lines + 1), 400)
