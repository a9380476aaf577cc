"""Has a whole class run the course's first lesson at once through TLS, and prints times and memory. Needs root."""

import argparse
import json
import shutil
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from kiln_client import CHECKOUT
from workshop_client import Participant, Workshop, make_certificate, workshop


def take_lesson(running: Workshop, seat: str, lesson: Path, certificate: Path) -> float:
    start = time.monotonic()
    participant = Participant(running, seat, certificate)
    participant.open(lesson.name)
    for cell in json.loads(lesson.read_text())["cells"]:
        if cell["cell_type"] == "code" and "wrong-answer" not in cell["metadata"].get("tags", []):
            outcome = participant.run("".join(cell["source"]))
            assert outcome.reply["status"] == "ok", f"{seat}: {outcome.error}"
    return time.monotonic() - start


def memory_by_user(running: Workshop) -> dict[str, int]:
    """In MB. PSS divides what processes share among them, so the figures add up."""
    sizes: dict[str, int] = {}
    for process in psutil.Process(running.process.pid).children(recursive=True):
        sizes[process.username()] = sizes.get(process.username(), 0) + (process.memory_full_info().pss >> 20)
    return sizes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seats", type=int, default=10)
    parser.add_argument("--lesson", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="kiln-class-") as name:
        folder = Path(name)
        folder.chmod(0o711)
        course = shutil.copytree(CHECKOUT / "notebooks/workshop", folder / "course")
        lesson = next(course.glob(f"{options.lesson}-*.ipynb"))
        certificate, key = make_certificate(folder)
        tls = ["--tls-cert", certificate, "--tls-key", key]
        with workshop(course, folder / "home", "--seats", options.seats, "--seats-dir", folder, *tls) as running:
            seats = [name for name in running.codes if name != "teacher"]
            with ThreadPoolExecutor(len(seats)) as pool:
                seconds = list(pool.map(lambda seat: take_lesson(running, seat, lesson, certificate), seats))
            sizes = memory_by_user(running)
    hub = sizes.pop("root")
    print(f"{len(seats)} seats passed {lesson.name} in {min(seconds):.0f} to {max(seconds):.0f} s.")
    print(f"A seat holds {statistics.median(sizes.values()):.0f} MB (most: {max(sizes.values())}), the hub {hub} MB.")


if __name__ == "__main__":
    main()
