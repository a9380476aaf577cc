import os
import subprocess
import sys
import time

import jupyter_kernel_test
import psutil
import zmq

from kiln_client import Kernel
from support import eventually


class TestConformance(jupyter_kernel_test.KernelTests):
    kernel_name = "kiln"
    language_name = "java"
    file_extension = ".java"
    code_hello_world = 'System.out.println("hello, world");'
    code_stderr = 'System.err.println("oops");'
    completion_samples = [{"text": "System.lineSep", "matches": ["lineSeparator()"]}]
    complete_code_samples = ["1 + 1", "int a = 1;", "%sql SELECT 1", "void f() {}", ""]
    incomplete_code_samples = ["void f() {", "List.of(1,", 'var s = """\nopen', "/* open"]
    invalid_code_samples = ["int a = );"]
    code_generate_error = 'throw new IllegalStateException("no");'
    code_execute_result = [{"code": "6 * 7", "result": "42"}, {"code": '"text"', "result": "text"}]
    code_display_data = [{"code": 'displayHTML("<b>a</b>");', "mime": "text/html"}]
    code_inspect_sample = "Math.abs("

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.kc.execute_interactive("0;", timeout=120)


def test_a_failure_aborts_what_was_queued_and_nothing_later(kernel):
    first = kernel.send("Thread.sleep(300); int ran = 1 / 0;", stop_on_error=True)
    queued = kernel.send('System.out.println("queued");')
    assert kernel.collect(first).reply["status"] == "error"
    aborted = kernel.collect(queued)
    assert (aborted.reply["status"], aborted.stream("stdout")) == ("aborted", "")
    assert kernel.value("2") == "2"


def test_without_stop_on_error_the_queue_runs(kernel):
    kernel.send("Thread.sleep(300); 1 / 0")
    assert kernel.value("3") == "3"


def test_a_silent_request_shows_and_counts_nothing(kernel):
    before = kernel.run("1").reply["execution_count"]
    silent = kernel.run('int hushed = 4; System.out.println("x"); display(List.of(1)); 5', silent=True)
    assert [message["msg_type"] for message in silent.messages] == ["status"]
    after = kernel.run("hushed")
    assert (after.result, after.reply["execution_count"]) == ("4", before + 1)


def test_user_expressions(kernel):
    answers = kernel.run("int asked = 2;", user_expressions={"a": "asked + 1", "b": "nope"}).reply["user_expressions"]
    assert answers["a"]["data"] == {"text/plain": "3"}
    assert (answers["b"]["status"], answers["b"]["ename"]) == ("error", "CompileError")


def test_output_keeps_its_order_across_streams_and_displays(kernel):
    code = 'System.out.print("a"); System.err.print("b"); System.out.print("c"); displayHTML("d"); System.out.print("e"); "f"'
    contents = [message["content"] for message in kernel.run(code).messages[2:]]
    assert [part.get("text") or part["data"]["text/plain"] for part in contents] == list("abcdef")


def test_a_flood_is_batched_and_keeps_its_start_and_end(kernel):
    outcome = kernel.run('for (int i = 0; i < 300_000; i++) System.out.println("row " + i);')
    lines = outcome.stream("stdout").splitlines()
    assert (lines[0], lines[-1]) == ("row 0", "row 299999")
    assert f"truncated: {300_000 - len(lines):,} lines" in outcome.stream("stderr")
    assert len(outcome.messages) < 500


def test_a_flood_of_displays_fails_the_cell(kernel):
    assert "10,000 outputs" in kernel.error('while (true) displayHTML("x");')


def test_other_threads_print_under_the_running_cell_and_after_it(kernel):
    kernel.run("var pool = java.util.concurrent.Executors.newSingleThreadExecutor(); pool.submit(() -> 1).get();")
    assert kernel.run('pool.submit(() -> System.out.print("now")).get();').stream("stdout") == "now"
    request = kernel.send('pool.submit(() -> { Thread.sleep(500); System.out.print("late"); return 1; });')
    kernel.collect(request)
    late = kernel.client.get_iopub_msg(timeout=30)
    assert (late["content"]["text"], late["parent_header"]["msg_id"]) == ("late", request)


def test_standard_input_prompts(kernel):
    request = kernel.send("var in = new Scanner(System.in); in.nextInt() + in.next()", allow_stdin=True)
    for answer in ("41", "żółć"):
        kernel.client.get_stdin_msg(timeout=60)
        kernel.client.input(answer)
    assert kernel.collect(request).result == "41żółć"
    assert "no user to ask" in kernel.error("new Scanner(System.in).nextLine()")


def test_an_interrupted_prompt_doesnt_answer_the_next(kernel):
    request = kernel.send("new Scanner(System.in).nextLine()", allow_stdin=True)
    kernel.client.get_stdin_msg(timeout=60)
    kernel.manager.interrupt_kernel()
    assert kernel.collect(request).reply["ename"] == "Interrupted"
    kernel.client.input("late")
    time.sleep(0.2)
    request = kernel.send("new Scanner(System.in).nextLine()", allow_stdin=True)
    kernel.client.get_stdin_msg(timeout=60)
    kernel.client.input("fresh")
    assert kernel.collect(request).result == "fresh"


def test_forged_and_broken_messages_are_dropped(kernel):
    kernel.run("int guarded = 1;")
    session = kernel.client.session
    forged = session.serialize(session.msg("execute_request", {"code": "guarded = 2;"}))
    forged[1] = b"0" * 64
    broken = [b"{", b"{}", b"{}", b"{}"]
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.connect(f"tcp://127.0.0.1:{kernel.manager.shell_port}")
        for frames in (forged, [b"junk"], [forged[0], session.sign(broken), *broken]):
            socket.send_multipart(frames)
        session.send(socket, "kernel_info_request", {})
        assert socket.poll(60_000)
    assert kernel.value("guarded") == "1"


def test_every_socket_is_on_loopback(kernel):
    kernel.run("%sql SHOW TABLES")
    processes = [psutil.Process(kernel.pid), *psutil.Process(kernel.pid).children(recursive=True)]
    listening = [c.laddr.ip for process in processes for c in process.net_connections() if c.status == "LISTEN"]
    assert len(listening) >= 8
    assert {ip.removeprefix("::ffff:") for ip in listening} == {"127.0.0.1"}


def test_encrypted_sockets_and_shutdown_during_a_busy_cell(home, tmp_path):
    with Kernel(home, tmp_path, transport_encryption="required") as kernel:
        assert kernel.value("1 + 1") == "2"
        kernel.send("while (true) {}")
        process = psutil.Process(kernel.pid)
        kernel.client.shutdown()
        assert kernel.client.get_control_msg(timeout=30)["content"] == {"status": "ok", "restart": False}
        eventually(lambda: not kernel.manager.is_alive(), 30)
    assert not process.is_running()
    assert not list(home.glob("run/kernel-*"))


def test_the_kernel_and_its_shell_children_end_with_their_parent(home, tmp_path):
    script = (
        "import sys, time, pathlib, kiln_client\n"
        "kernel = kiln_client.Kernel(*map(pathlib.Path, sys.argv[1:]))\n"
        "print(kernel.pid, kernel.run('!sleep 600 & echo $!').stream('stdout').strip(), flush=True)\n"
        "time.sleep(600)"
    )
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", script, home, tmp_path], stdout=subprocess.PIPE, env=env) as parent:
        processes = [psutil.Process(int(pid)) for pid in parent.stdout.readline().split()]
        parent.kill()
    assert len(processes) == 2
    eventually(lambda: all(not each.is_running() or each.status() == "zombie" for each in processes), 30)


def test_closing_the_standard_streams_loses_no_output(kernel):
    kernel.run("System.out.close(); System.err.close();")
    outcome = kernel.run('System.out.print("out"); System.err.print("err");')
    assert (outcome.stream("stdout"), outcome.stream("stderr")) == ("out", "err")


def test_the_users_warnings_are_shown_and_sparks_are_not(kernel):
    outcome = kernel.run("""
        import org.slf4j.LoggerFactory;
        import org.apache.logging.log4j.LogManager;
        LoggerFactory.getLogger("a").info("quiet");
        List.of("one").forEach(LoggerFactory.getLogger("a")::warn);
        LogManager.getLogger("b").error("two", new IOException("why"));
        java.util.logging.Logger.getLogger("c").warning("three");
        spark.range(1).cache().cache().select(row_number().over(Window.orderBy("id"))).collect();
        spark.catalog().clearCache();""")
    assert (
        outcome.stream("stderr") == "WARN a: one\nERROR b: two\n  Caused by: java.io.IOException: why\nWARN c: three\n"
    )
    assert "already cached" in next(kernel.home.glob(f"logs/kernel-*-{kernel.pid}.log")).read_text()


def test_exit_ends_run_all(kernel):
    first, queued = (
        kernel.send('Thread.sleep(300); dbutils.notebook.exit("done");', allow_stdin=True, stop_on_error=True),
        kernel.send("!touch after-exit"),
    )
    assert kernel.collect(first).stream("stdout") == "Notebook exited: done\n"
    assert kernel.collect(queued).reply["status"] == "aborted"
    sent_later = kernel.collect(kernel.send("!touch after-exit", allow_stdin=True))
    assert "the notebook has just exited" in sent_later.error
    time.sleep(3)
    assert kernel.value('Files.exists(Path.of("after-exit"))') == "false"


def test_exit_gives_vs_code_the_only_reply_at_which_it_stops(kernel):
    content = {"code": 'dbutils.notebook.exit("dry");', "silent": False, "stop_on_error": False, "allow_stdin": True}
    request = kernel.await_ready().client.session.msg(
        "execute_request", content, metadata={"cellId": "vscode-notebook-cell:/a"}
    )
    kernel.client.shell_channel.send(request)
    outcome = kernel.collect(request["msg_id"])
    assert (outcome.reply["status"], outcome.stream("stdout"), outcome.error) == ("error", "Notebook exited: dry\n", "")
    assert kernel.value("1") == "1"
