"""The steps from files handed in to marks: file, run, report."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from nbgrader.api import MissingEntry, SubmittedNotebook
from tqdm import tqdm

from tcmlib._io.files import write_files
from tcmlib._io.tables import csv_text
from tcmlib.course._cells import Notebook, is_written, marking, notebook_bytes
from tcmlib.course._execute import CRASH, OUT_OF_TIME
from tcmlib.course._feedback import display_name, feedback_page, is_unmarked
from tcmlib.course._folder import Course, read_notebook
from tcmlib.course._submissions import find_students, student_id
from tcmlib.course._written import Answer, exchange_marks

_UNUSED = "unused_files.txt"
_COLUMNS = [
    "student",
    "assignment",
    "status",
    "automatic",
    "written",
    "total",
    "out_of",
    "unmarked",
    "note",
]


def enrol(course: Course, names: Iterable[str]) -> None:
    """Add students to the gradebook, so that they get a row even with nothing handed in."""
    with course.gradebook() as gradebook:
        known = {student.id for student in gradebook.students}
        for name in names:
            if student_id(name) not in known:
                known.add(gradebook.add_student(student_id(name), last_name=name).id)


def file_submissions(course: Course, path: Path) -> None:
    """Copy each student's notebooks to where nbgrader expects them."""
    sources = {name: read_notebook(source) for name, source in course.sources.items()}
    students = find_students(path, sources)
    if not any(student.work for student in students.values()):
        raise ValueError(f"Found no notebook for any of the course's assignments in {path}.")
    enrol(course, (student.name for student in students.values()))
    for key, student in students.items():
        for assignment, file in student.work.items():
            target, content = course.path("submitted", key, assignment), _bare(file.notebook)
            if target.exists():
                if target.read_bytes() == content:
                    continue
                warnings.warn(f"{student.name}: replaced the earlier {assignment}.", stacklevel=2)
            write_files(target.parent, {target.name: content})
        unused = course.submitted / key / _UNUSED
        unused.unlink(missing_ok=True)
        if student.unused:
            write_files(
                unused.parent, {_UNUSED: "; ".join(student.unused).encode(errors="replace")}
            )
            if not student.work or any(".ipynb" in fault for fault in student.unused):
                warnings.warn(f"{student.name}: {'; '.join(student.unused)}.", stacklevel=2)


def _bare(notebook: Notebook) -> bytes:
    """A well-formed file, whatever editor saved the original. Grading makes the outputs anew."""
    cells = []
    for cell in notebook["cells"]:
        name = marking(cell).get("grade_id") or cell.get("id")
        kept = {"cell_type": "markdown", "source": cell["source"]}
        if cell.get("cell_type") == "code":
            kept |= {"cell_type": "code", "outputs": [], "execution_count": None}
        cells.append(kept | {"metadata": {"nbgrader": {"grade_id": str(name)}}})
    stamp = {"tcmlib": notebook["metadata"].get("tcmlib")}
    return notebook_bytes({"cells": cells, "metadata": stamp, "nbformat": 4, "nbformat_minor": 4})


def run_submissions(course: Course, again: bool, progress: bool) -> dict[tuple[str, str], str]:
    """Autograde what is new or changed. Return the cause of each failure."""
    with course.gradebook() as gradebook:
        due = [
            (student, assignment)
            for student, assignment in _submitted(course)
            if again or not _is_up_to_date(course, gradebook, student, assignment)
        ]
    for assignment in {assignment for _, assignment in due}:
        course.register(assignment)  # The teacher may have edited its tests.
    failures = {}
    for student, assignment in tqdm(due, "Grading", disable=None if progress and due else True):
        try:
            course.autograde(student, assignment)
        except ValueError as error:
            failures[student, assignment] = str(error)
    return failures


def _submitted(course: Course) -> list[tuple[str, str]]:
    return [
        (student, assignment)
        for assignment in course.sources
        for student in _folders(course)
        if course.path("submitted", student, assignment).is_file()
    ]


def _folders(course: Course) -> list[str]:
    return sorted(path.name for path in course.submitted.glob("[!.]*") if path.is_dir())


def _find(course: Course, gradebook: Any, student: str, assignment: str) -> SubmittedNotebook:
    return gradebook.find_submission_notebook(course.sources[assignment].stem, assignment, student)


def _is_up_to_date(course: Course, gradebook: Any, student: str, assignment: str) -> bool:
    result = course.path("autograded", student, assignment)
    inputs = course.sources[assignment], course.path("submitted", student, assignment)
    try:
        grades = _find(course, gradebook, student, assignment).grades
        newer = all(result.stat().st_mtime >= path.stat().st_mtime for path in inputs)
    except (MissingEntry, FileNotFoundError):
        return False
    return newer and any(grade.auto_score is not None for grade in grades)


def report(course: Course, failures: Mapping[tuple[str, str], str]) -> pd.DataFrame:
    """Take in the teacher's marks, and write the feedback pages and the table."""
    submitted = _submitted(course)
    if not submitted:
        raise ValueError("Nothing has been handed in yet. Name a folder or zip of submissions.")
    with course.gradebook() as gradebook:
        graded = {
            pair: (read_notebook(course.path("autograded", *pair)), _find(course, gradebook, *pair))
            for pair in submitted
            if pair not in failures
        }
        answers = [
            answer
            for (_, assignment), work in graded.items()
            for answer in _answers(*work, course.sources[assignment])
        ]
        exchange_marks(course.root / "written.xlsx", answers)
        gradebook.db.commit()

        names = {student: student for student in _folders(course)}
        names |= {student.id: display_name(student) for student in gradebook.students}
        rows = []
        for assignment in dict.fromkeys(assignment for _, assignment in submitted):
            out_of = gradebook.find_assignment(assignment).max_score
            for student, name in sorted(names.items()):
                pair = student, assignment
                if pair in graded:
                    page = course.path("feedback", *pair).with_suffix(".html")
                    html = feedback_page(*graded[pair]).encode(errors="replace")
                    write_files(page.parent, {page.name: html})
                    row = _marks(*graded[pair])
                elif pair in failures:
                    row = {"status": "failed", "note": failures[pair]}
                else:
                    row = _missing(course.submitted / student / _UNUSED)
                rows.append({"student": name, "assignment": assignment, "out_of": out_of} | row)
    marks = pd.DataFrame(rows, columns=_COLUMNS).astype({"unmarked": "Int64"})
    numbers = marks.select_dtypes("float").map("{:g}".format, na_action="ignore")
    text = csv_text(marks.assign(**numbers))
    # The byte-order mark makes Excel read accents in names correctly.
    write_files(course.root, {"marks.csv": text.encode("utf-8-sig", "replace")})
    return marks


def _answers(notebook: Notebook, submission: SubmittedNotebook, source: Path) -> Iterator[Answer]:
    models = {
        marking(cell).get("grade_id"): cell["source"] for cell in read_notebook(source)["cells"]
    }
    grades = {grade.name: grade for grade in submission.grades}
    comments = {comment.name: comment for comment in submission.comments}
    for cell in filter(is_written, notebook["cells"]):
        name, student = marking(cell)["grade_id"], display_name(submission.student)
        yield Answer(student, cell["source"], models[name], grades[name], comments[name])


def _marks(notebook: Notebook, submission: SubmittedNotebook) -> dict[str, Any]:
    cells = notebook["cells"]
    questions = {marking(cell)["grade_id"] for cell in cells if is_written(cell)}
    written = sum(grade.score for grade in submission.grades if grade.name in questions)
    errors = {output.get("ename") for cell in cells for output in cell.get("outputs", [])}
    seed = notebook["metadata"].get("handed_in_seed")
    penalty = submission.late_submission_penalty or 0
    notes = {
        "ran out of time": OUT_OF_TIME in errors,
        "crashed": CRASH in errors,
        f"worked on a copy with seed {seed}": seed is not None,
        f"{penalty:g} off for lateness": penalty,
    }
    return {
        "status": "graded",
        "automatic": submission.score - written,
        "written": written,
        "total": submission.score - penalty,
        "unmarked": sum(map(is_unmarked, submission.grades)),
        "note": "; ".join(note for note, applies in notes.items() if applies),
    }


def _missing(unused: Path) -> dict[str, Any]:
    note = unused.read_text(encoding="utf-8") if unused.exists() else ""
    zeros = dict.fromkeys(["automatic", "written", "total", "unmarked"], 0)
    return {"status": "missing", "note": note} | zeros
