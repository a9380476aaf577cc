import json
import re

import pytest

from kiln_client import CHECKOUT, Kernel
from support import read_notebook


@pytest.mark.parametrize(
    "lesson", sorted((CHECKOUT / "notebooks/workshop").glob("*.ipynb")), ids=lambda path: path.stem
)
def test_each_exercise_of_the_course_fails_as_handed_out_or_answered_wrongly_and_passes_once_solved(
    course_kernel, lesson
):
    cells = [cell for cell in read_notebook(lesson).cells if cell.cell_type == "code"]
    roles = [
        next(iter(cell.metadata.get("tags", [])), "check" if "check(" in cell.source else "text") for cell in cells
    ]
    assert re.fullmatch(r"((text )*exercise (wrong-answer )+solution check )+(text )*", " ".join(roles) + " ")
    for index, cell in enumerate(cells):
        course_kernel.run(cell.source)
        if roles[index] in ("exercise", "wrong-answer"):
            check = cells[roles.index("check", index)]
            outcome = course_kernel.collect(course_kernel.send(check.source))
            assert outcome.error.startswith("NotYet"), f"{outcome.error or 'The check passed'} after:\n{cell.source}"


def test_a_success_clears_an_error_that_another_kernel_of_the_seat_left(course_kernel, progress):
    course_kernel.run("1")
    with open(progress, "a") as lines:
        print(json.dumps({"error": "elsewhere"}), file=lines)
    for _ in range(2):
        course_kernel.run("1")
    assert [json.loads(line).get("error") for line in progress.read_text().splitlines()[-2:]] == ["elsewhere", None]


@pytest.fixture(scope="module")
def progress(tmp_path_factory):
    return tmp_path_factory.mktemp("seat") / "progress.jsonl"


@pytest.fixture(scope="module")
def course_kernel(kernel, progress):
    with Kernel(kernel.home, CHECKOUT / "notebooks/workshop", {"KILN_PROGRESS": str(progress)}) as own:
        yield own
