"""Six classroom assignments, as an nbgrader course, and their grading.

All but :func:`write_student_copies` need the ``classroom`` extra.
"""

from tcmlib.course._assignments import write_student_copies
from tcmlib.course._config import configure
from tcmlib.course._export import write_course
from tcmlib.course._grade import export_marks, grade_course, match_submissions
from tcmlib.course._students import edit_students

__all__ = [
    "configure",
    "edit_students",
    "export_marks",
    "grade_course",
    "match_submissions",
    "write_course",
    "write_student_copies",
]
