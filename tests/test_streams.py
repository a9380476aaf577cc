"""Streaming queries: their paths, their failures, and their end under kiln run."""

import getpass

import pytest

from support import kiln, read_notebook, text_of, write_notebook

IMPORT = "import org.apache.spark.sql.streaming.Trigger;"
AVAILABLE_NOW = "trigger(Trigger.AvailableNow())"
PARSED = 'spark.readStream().text("/words").select(udf((String s) -> Integer.parseInt(s)).apply(col("value"))).writeStream().format("noop")'


@pytest.fixture(scope="module", autouse=True)
def copy(kernel):
    kernel.run(f"""
        {IMPORT}
        dbutils.fs.put("/words/1.txt", "a\\nb\\n");
        long copyWords(String to, String checkpoint) throws Exception {{
          var query = spark.readStream().text("/words").writeStream().format("json").option("checkpointLocation", checkpoint).{AVAILABLE_NOW}.start(to);
          query.awaitTermination();
          return Arrays.stream(query.recentProgress()).mapToLong(batch -> batch.numInputRows()).sum();
        }}""")


def test_relative_paths_are_beside_the_notebook(kernel):
    assert kernel.value('copyWords("copied", "progress") + " " + spark.read().json("copied").count()') == "2 2"
    assert (kernel.folder / "progress/commits/0").exists()


def test_a_checkpoint_of_the_first_release_is_still_used(kernel):
    kernel.run(f'copyWords("continued", "/user/{getpass.getuser()}/older/progress");')
    outcome = kernel.run('copyWords("continued", "older/progress") + " " + spark.read().json("continued").count()')
    assert outcome.result == "0 2"
    assert "where an earlier Kiln put it" in outcome.stream("stderr")


def test_a_stream_that_dies_shows_its_cause_once(kernel):
    background = kernel.run(
        f'var dying = {PARSED}.queryName("parse").start(); while (dying.isActive()) Thread.sleep(50); Thread.sleep(1500);'
    )
    assert background.stream("stderr").startswith(
        'The stream parse failed.\nNumberFormatException: For input string: "a"'
    )
    assert "NumberFormatException" in kernel.error(f"{PARSED}.start().awaitTermination();")
    assert kernel.run("Thread.sleep(600);").stream("stderr") == ""


def test_kiln_run_waits_for_streams_stops_endless_ones_and_reports_failures(kernel, tmp_path):
    slow = '(VoidFunction2<Dataset<Row>, Long>) (batch, id) -> { Thread.sleep(4000); System.out.println("rows: " + batch.count()); }'
    source = write_notebook(
        tmp_path / "in.ipynb",
        (f'{PARSED}.queryName("expected").start().awaitTermination();', "raises-exception"),
        'spark.readStream().format("rate").load().writeStream().format("noop").queryName("endless").start();',
        f'{IMPORT} spark.newSession().readStream().text("/words").writeStream().foreachBatch({slow}).{AVAILABLE_NOW}.start(); {PARSED}.queryName("doomed").start();',
    )
    run = kiln("run", source, "--output", source, home=kernel.home)
    assert run.returncode == 1, run.stdout
    assert "stopped the stream endless" in run.stdout
    assert "The stream doomed failed.\nNumberFormatException" in run.stdout
    assert "stream expected" not in run.stdout
    assert "rows: 2" in text_of(read_notebook(source).cells[2])
