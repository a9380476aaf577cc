"""One class of two seats, from its start to a second start. The tests go on from each other."""

import contextlib
import csv
import http.client
import os
import pwd
import shutil
import subprocess
import tempfile
import urllib.request
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from playwright.sync_api import expect

import sockets
from kiln_client import CHECKOUT, KILN
from kiln_ports import reserve_port
from lab import SCREENSHOTS, browser_page, join, run_all
from support import eventually, kiln, need, read_notebook, write_notebook
from workshop_client import Participant, make_certificate, workshop

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="seats are system users, which takes root")
HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def place():
    # Not under pytest's own folder, which other users can't enter. A home's service outlives its kernels briefly.
    with tempfile.TemporaryDirectory(prefix="kiln-class-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        folder.chmod(0o755)
        course = folder / "my course"
        (course / "data").mkdir(parents=True)
        (course / "data/n.txt").write_text("7")
        (course / ".ipynb_checkpoints").mkdir()
        cells = ["int answer = 0;", ("int answer = 42; // SOLVED", "Solution"), 'check("The answer", answer, 42);']
        shutil.copy(write_notebook(course / "lesson.ipynb", *cells), course / ".ipynb_checkpoints")
        options = ["--seats", 2, "--seats-dir", folder / "seats", "--memory", 1800]
        yield SimpleNamespace(folder=folder, course=course, home=folder / "teacher", options=options)


@pytest.fixture(scope="module")
def first_day(place):
    with contextlib.ExitStack() as stack:
        running = stack.enter_context(workshop(place.course, place.home, *place.options, "--port", reserve_port()))
        running.stop = stack.close
        yield running


@pytest.fixture(scope="module")
def seats(first_day):
    both = [Participant(first_day, name) for name in ("seat01", "seat02")]
    for each in both:
        each.open("lesson.ipynb")
    return both


def shell(seat, script):
    """With all of the seat's rights, some of which a namespace would take away."""
    return seat.run(f"%sh --no-namespace {script}").stream("stdout")


@as_root
def test_a_teacher_and_two_participants(first_day, place):
    with browser_page() as teacher:
        join(teacher, first_day, "teacher", first_day.codes["teacher"])
        rows = teacher.locator("tbody tr")
        expect(rows).to_contain_text(["not joined", "not joined"])

        sheet = teacher.context.browser.new_page()
        sheet.goto((place.home / "workshops/my course/sheet.html").as_uri())
        assert first_day.codes["teacher"] not in sheet.content()
        codes = sheet.locator("code").all_inner_texts()
        pages = [teacher.context.browser.new_page() for _ in codes]
        join(pages[0], first_day, "seat01", codes[1])
        expect(pages[0].get_by_text("Invalid username or password")).to_be_visible()
        join(pages[0], first_day, "seat01", codes[0].upper().replace("-", " "))
        join(pages[1], first_day, "seat02", codes[1], "=" + HOSTILE)
        typed = ["int answer = 6 * 7;", f'int answer = 1; throw new Error("{HOSTILE}");']
        for page, code in zip(pages, typed, strict=True):
            page.locator(".jp-DirListing-item", has_text="lesson.ipynb").dblclick(timeout=120_000)
            expect(page.locator(".jp-Cell")).to_have_count(2)
            page.locator(".jp-Cell .cm-content").first.fill(code)
            run_all(page)
        expect(pages[0].get_by_text("✓ The answer: passed")).to_be_visible()
        expect(rows.nth(0)).to_have_text(f"seat02={HOSTILE}connectedlesson.ipynb1× in 0 minError: {HOSTILE}")
        expect(rows.nth(1)).to_have_text("seat01connectedlesson.ipynb✓")
        expect(pages[1].locator("#kiln-seat b")).to_have_text(f"seat02: ={HOSTILE}")
        pages[0].get_by_role("button", name="Ask for help").click()
        expect(rows.nth(0)).to_contain_text("seat01Help, 0 min")
        pages[0].get_by_role("button", name="Help is asked for").click()
        expect(rows.nth(0)).to_contain_text("seat02")
        teacher.screenshot(path=SCREENSHOTS / "board.png")

        link = """dbutils.fs.put("/FileStore/n.txt", "mine"); displayHTML("<a href='/files/n.txt'>link</a>");"""
        pages[1].locator(".jp-Cell .cm-content").first.fill(link)
        pages[1].keyboard.press("Control+Enter")
        with pages[1].expect_popup() as linked:
            pages[1].frame_locator(".kiln-frame").get_by_text("link").click()
        expect(linked.value.locator("body")).to_have_text("mine")
        pages[1].locator(".jp-Cell .cm-content").first.fill("%md [in Markdown](/files/n.txt)")
        pages[1].keyboard.press("Control+Enter")
        with pages[1].expect_popup() as linked:
            pages[1].get_by_role("link", name="in Markdown").click()
        expect(linked.value.locator("body")).to_have_text("mine")

        saved = next(place.folder.glob("seats/*/seat01/notebooks/lesson.ipynb"))
        eventually(lambda: "6 * 7" in saved.read_text())
        assert pages[1].goto(f"{first_day.address}/services/board/").status == 403
        assert pages[1].goto(f"{first_day.address}/services/board/state").status == 403
        assert pages[1].goto(f"{first_day.address}/user/seat01/files/lesson.ipynb").status in (403, 404)


@as_root
def test_collect(seats, place):
    shell(seats[1], f"ln -s '{place.course}/lesson.ipynb' stolen.ipynb")
    assert "Expected: 2\nGot:      1" in seats[1].run('check("=1+1", 1, 2);').error
    target = place.folder / "collected"
    assert "Collected 2 notebooks" in kiln("workshop", "collect", target, home=place.home).stdout
    assert read_notebook(target / "seat01/lesson.ipynb").cells[0].source == "int answer = 6 * 7;"
    with open(target / "results.csv", newline="") as results:
        assert list(csv.reader(results)) == [
            ["seat", "passed", "error", "The answer", "'=1+1", "name"],
            ["seat01", "1", "", "passed", "", ""],
            ["seat02", "0", "NotYet: =1+1\nExpected: 2\nGot:      1", "", "failed", "'=" + HOSTILE],
        ]
    assert "would be handed out" in kiln("workshop", "collect", place.course / "work", home=place.home).stderr
    assert "nothing was collected" in kiln("workshop", "collect", target, home=place.home).stderr


@as_root
def test_a_seat_cant_reach_files_that_arent_its_own(seats, place):
    mine, other = seats
    assert other.run("%sql CREATE TABLE private USING parquet AS SELECT 'private-row' a").error == ""
    assert mine.run("spark.catalog().listTables().count()").result == "0"
    home, pid = shell(other, "echo $HOME").strip(), other.run("ProcessHandle.current().pid()").result
    closed = [home, place.course, place.home, place.folder / "collected", f"/proc/{pid}/environ", f"/proc/{pid}/fd"]
    for path in [*closed, Path(home).parent / "progress/seat02.jsonl"]:
        assert os.path.exists(path)
        assert "Permission denied" in shell(mine, f"cat '{path}'")
    assert "Operation not permitted" in shell(mine, f"kill -0 {pid}")
    assert shell(mine, f"grep -rl SOLVED {Path(home).parent}/shared ~/notebooks; echo $?") == "1\n"
    assert shell(mine, f"find /tmp -maxdepth 1 -user {Path(home).owner()} -readable") == ""
    assert "Permission denied" in shell(mine, f"cat '{KILN.parent.parent}/notebooks/workshop/1-word-count.ipynb'")
    in_namespace = mine.run(
        f"%sh echo /dbfs > /dbfs/tmp/a; cat $DBFS_ROOT/tmp/a; id -un; cat '{home}' 2>&1 | grep -c denied"
    )
    assert in_namespace.stream("stdout") == f"/dbfs\n{shell(mine, 'id -un')}1\n"
    jupyter = mine.run("ProcessHandle.current().parent().get().pid()").result
    assert shell(mine, f"readlink /proc/{jupyter}/fd/[12]").split() == [shell(mine, "echo ~/.jupyter.log").strip()] * 2
    assert shell(mine, "cat data/n.txt") == "7"
    assert "Permission denied" in shell(mine, "echo 8 > data/n.txt")
    assert "Permission denied" in shell(mine, "touch data/new")


@as_root
def test_a_seat_cant_use_anothers_sockets(seats):
    mine, other = seats
    uid = int(shell(other, "id -u"))
    home = Path(pwd.getpwuid(uid).pw_dir)
    ports = sockets.ports_of_kernel(
        other, home / ".kiln", next(home.glob(".local/share/jupyter/runtime/kernel-*.json"))
    )
    jupyter = int(shell(other, "echo ${JUPYTERHUB_SERVICE_URL##*:}").split("/")[0])
    processes = [each for each in psutil.process_iter(["uids"]) if each.info["uids"].real == uid]
    (files,) = set(sockets.listening(processes)) - {jupyter, *ports.values()}
    sockets.assert_closed_to(mine, other, ports)
    link = other.run('dev.kiln.spark.session.SparkRuntime.uiLink(sc.sc(), "/jobs/?").get()').result
    ask = f'status({ports["ui"]}, "{link.split(str(ports["ui"]), 1)[1]}")'
    other.run((CHECKOUT / "tests/java/strangers.jsh").read_text())
    assert [seat.run(ask).result for seat in (other, mine)] == ["200", "403"]
    assert mine.run(f'status({jupyter}, "/user/seat02/api/contents")').result == "403"
    assert mine.run(f'status({files}, "/files/n.txt")').result == "401"


@as_root
@pytest.mark.parametrize(
    "path", ["/user/seat02/api", "/%75ser/seat%302/api", "/user/seat01/../seat02/api", "/user%2Fseat02/api"]
)
def test_a_seat_answers_only_the_browser_that_logged_in_to_it(first_day, seats, path):
    def is_answered_by_a_seat(visitor, target):
        connection = http.client.HTTPConnection(first_day.address.removeprefix("http://"))
        connection.request("GET", target, headers={"Cookie": f"kiln-seat={visitor.http.cookies['kiln-seat']}"})
        # The hub sends this with every answer, and a seat with none.
        return "Access-Control-Allow-Headers" not in connection.getresponse().headers

    assert is_answered_by_a_seat(seats[1], "/user/seat02/api")
    assert not is_answered_by_a_seat(seats[0], path)


@as_root
def test_a_seat_is_held_to_its_memory(seats, place):
    mine, other = seats
    hog = "%sh head -c 3G /dev/zero | tail -c 3G >/dev/null"
    assert "exit status 137" in other.run(hog).error
    assert "passed its 1800 MB" in next(place.folder.glob("seats/*/progress/seat02.jsonl")).read_text()
    assert mine.run("1 + 1").result == "2"


@as_root
def test_reset_keeps_a_backup(first_day, seats, place):
    shell(seats[1], "echo mine > notes.txt")
    backup = Path(kiln("workshop", "reset", 2, home=place.home).stdout.split(" is in ")[1].strip())
    assert (backup / "files/notebooks/notes.txt").read_text() == "mine\n"
    assert "no seat 3" in kiln("workshop", "reset", 3, home=place.home).stderr
    again = Participant(first_day, "seat02")
    assert {entry["name"] for entry in again.api("GET", "contents")["content"]} == {"data", "lesson.ipynb"}
    assert seats[0].run("answer").result == "42"
    assert "Collected 3 notebooks" in kiln("workshop", "collect", place.folder / "again", home=place.home).stdout
    assert (place.folder / "again" / backup.name / "notes.txt").read_text() == "mine\n"
    assert f'"{backup.name}","0"' in (place.folder / "again/results.csv").read_text()


@as_root
@pytest.mark.slow
def test_a_second_start_with_tls_loses_no_work_and_culls_idle_kernels(first_day, seats, place):
    uid = int(shell(seats[0], "setsid sleep 600 >/dev/null 2>&1 & id -u"))
    same = [*place.options, "--port", first_day.address.split(":")[-1]]
    assert "running already" in kiln("workshop", "start", place.course, *same, home=place.home).stderr
    first_day.stop()
    eventually(lambda: all(each.info["uids"].real != uid for each in psutil.process_iter(["uids"])))
    with pytest.raises(KeyError):
        pwd.getpwuid(uid)
    namesake = shutil.copytree(place.course, place.folder / "other/my course")
    assert "Give this folder another name" in kiln("workshop", "start", namesake, "--port", 0, home=place.home).stderr

    certificate, key = make_certificate(place.folder)
    write_notebook(place.course / "extra.ipynb", "1")
    tls = ["--tls-cert", certificate, "--tls-key", key, "--port", reserve_port()]
    # On a busy machine, a shorter time would cull the kernel before its first cell.
    with workshop(place.course, place.home, *place.options, *tls, "--idle", 0.4) as second_day:
        assert second_day.codes == first_day.codes
        assert second_day.address.startswith("https://127.0.0.1:")
        back = Participant(second_day, "seat01", certificate)
        assert back.api("GET", "contents/lesson.ipynb")["content"]["cells"][0]["source"] == "int answer = 6 * 7;"
        back.open("lesson.ipynb")
        back.open("extra.ipynb")
        assert len(back.api("GET", "kernels")) == 1
        assert back.run("1").result == "1"
        eventually(lambda: back.api("GET", "kernels") == [])
        eventually(lambda: "extra.ipynb was ended after 0.4 idle minutes" in str(back.api("GET", "kiln/status")))
    (place.folder / "seats").rename(place.folder / "gone")
    assert "are no longer in" in kiln("workshop", "collect", place.folder / "none", home=place.home).stderr


def test_without_root_only_a_preview_starts(place):
    as_user = [need("unshare"), "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
    command = [*as_user, KILN, "workshop", "start", place.course, "--port", str(reserve_port())]
    env = {**os.environ, "KILN_HOME": str(place.folder / "laptop")}
    refused = subprocess.run(command, env=env, capture_output=True, text=True)
    assert (refused.returncode, "Docker image" in refused.stderr) == (1, True)
    with subprocess.Popen([*command, "--preview", "--no-browser"], env=env, stdout=subprocess.PIPE, text=True) as lab:
        try:
            address = next(line for line in lab.stdout if line.startswith("Kiln is running")).split()[-1]
            lesson = urllib.request.urlopen(address.replace("/lab?", "/api/contents/lesson.ipynb?")).read()
            started = psutil.Process(lab.pid).children()[0].children()
        finally:
            lab.terminate()
    assert started, "no standby kernel was starting"
    assert not [each for each in started if each.is_running()]
    assert (b"The answer" in lesson, b"SOLVED" in lesson) == (True, False)
