"""The downloads of a course, and of one student in it."""

from collections.abc import Callable
from io import BytesIO

from pydantic import BaseModel

from games.classroom.exports import research
from games.courses.exports import archive, grades, play
from games.courses.models import Course, Student
from games.courses.queries.gradebook import Gradebook, gradebook
from games.exports import writers
from games.exports.tables import Dataset, ExportTable

FOR_PLATFORMS: dict[str, Callable[[Gradebook], ExportTable]] = {
    "canvas.csv": grades.for_canvas,
    "moodle.csv": grades.for_moodle,
}
WITH_EVERY_MOVE = (research.NAME, "all.json")


class _Heading(BaseModel):
    version: int = 1
    about: dict[str, object]


def of_course(course: Course, name: str) -> bytes | None:
    """None if it has no such download."""
    about: dict[str, object] = {"course": course.title, "time_zone": course.time_zone}
    file = BytesIO()
    if name in FOR_PLATFORMS:
        writers.write_csv(FOR_PLATFORMS[name](gradebook(course)), file)
    elif name == "gradebook.xlsx":
        about["dropped_lowest"] = str(course.drop_lowest)
        writers.write_xlsx(_dataset(about, grades.sheets(gradebook(course))), file)
    elif name == research.NAME:
        writers.write_xlsx(_dataset(about, play.for_research(course)), file)
    elif name == "all.json":
        file.write(archive.archive_of(course).model_dump_json().encode())
    else:
        return None
    return file.getvalue()


def of_student(student: Student, name: str) -> bytes | None:
    """All that the course holds about them, as `all.xlsx` or `all.json`."""
    write = {"all.xlsx": writers.write_xlsx, "all.json": writers.write_json}.get(name)
    if write is None:
        return None
    course, file = student.course, BytesIO()
    details = "nickname", "lti_user_id", "has_left", "consents", "signed_in_at"
    about = {"course": course.title, **archive.entry_of(student).to_json()}
    about |= {key: str(getattr(student, key)) for key in details}
    own = play.tables(course, course.students.filter(pk=student.pk))
    write(_dataset(about, grades.sheets(gradebook(course, student)) | own), file)
    return file.getvalue()


def _dataset(about: dict[str, object], tables: dict[str, ExportTable]) -> Dataset:
    return Dataset(about, tables, lambda: _Heading(about=about))
