"""Comet in a real kernel and on executors. Its answers are compared with Spark's in JUnit."""

import pytest

from support import eventually

RAN_ON_COMET = 'q.queryExecution().executedPlan().toString().contains("CometNativeScan")'


@pytest.fixture(params=["kernel", "cluster"])
def on_comet(request):
    spark = request.getfixturevalue(request.param)
    spark.run("%sql SET spark.kiln.comet.minInputSize = 0")
    yield spark
    spark.run("%sql RESET spark.kiln.comet.minInputSize")


def test_answers_errors_and_an_interrupt(on_comet):
    on_comet.run("%sql CREATE TABLE natively AS SELECT id, id % 2 AS odd FROM range(0, 200000, 1, 2)")
    total = "SELECT odd, sum(id), avg(id) FROM natively GROUP BY odd ORDER BY odd"
    assert on_comet.sql(total) == [["0", "9999900000", "99999.0"], ["1", "10000000000", "100000.0"]]
    assert on_comet.value(f'var q = spark.sql("{total}"); q.collect(); {RAN_ON_COMET}') == "true"

    error = on_comet.error("%sql SELECT max(id / odd) FROM natively")
    assert "[DIVIDE_BY_ZERO]" in error
    assert "Comet" not in error

    endless = "SELECT max(a.id + b.id + c.id) FROM natively a JOIN natively b USING (odd) JOIN natively c USING (odd)"
    running = "sc.statusTracker().getActiveStageIds().length"
    running_tasks = "Arrays.stream(sc.sc().statusTracker().getExecutorInfos()).mapToInt(e -> e.numRunningTasks()).sum()"
    announce = f'new Thread(() -> {{ int seen = 0; while (seen < 20) {{ seen = {running} > 0 ? seen + 1 : 0; java.util.concurrent.locks.LockSupport.parkNanos(100_000_000); }} System.out.println("running"); }}).start();'
    assert "Interrupted" in on_comet.error(f'{announce} spark.sql("{endless}").show();', interrupt_on="running")
    eventually(lambda: on_comet.value(running_tasks) == "0")
