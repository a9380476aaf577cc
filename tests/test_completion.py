import pytest

JOBS = "spark.sparkContext().dagScheduler().nextJobId().get()"


@pytest.fixture(scope="module", autouse=True)
def data(kernel):
    kernel.run('var pets = dataFrame("name STRING, legs INT", row("Rex", 4)); pets.write().saveAsTable("pet_shop");')
    kernel.run('var homes = dataFrame("landlord STRING"); dbutils.fs.put("/completed/a b.csv", "x");')


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("spark.ran", ["spark.range("]),
        ('var fresh = "🙂🙂"; fresh.isBl¦ // 🙂', ['var fresh = "🙂🙂"; fresh.isBlank() // 🙂']),
        ("import org.apache.iceb", ["import org.apache.iceberg."]),
        ("import com.ibm.icu.text.Translit", ["import com.ibm.icu.text.Transliterator"]),
        ("import java.util.concurrent.Sema", ["import java.util.concurrent.Semaphore"]),
        ("// spark.ran", []),
        ("%s", ["%sh", "%skip", "%sql"]),
        ("%fs mk", ["%fs mkdirs"]),
        ("%fs ls /File", ["%fs ls /FileStore/"]),
        ('%fs head "dbfs:/completed/a ', ['%fs head "dbfs:/completed/a b.csv']),
        ("!cat /dbfs/compl", ["!cat /dbfs/completed/"]),
        ('spark.read().csv("/compl', ['spark.read().csv("/completed/']),
        ('pets.select("l', ['pets.select("legs']),
        ('pets.where(col("l¦"))', ['pets.where(col("legs"))']),
        ('col("landl', ['col("landlord']),
        ('spark.table("pet_s', ['spark.table("pet_shop']),
        ('spark.table("pet_shop").select("n', ['spark.table("pet_shop").select("name']),
        ("%sql SELE", ["%sql SELECT"]),
        ("%sql select array_dis", ["%sql select array_distinct"]),
        ("%sql SELECT '🙂' FROM pet_", ["%sql SELECT '🙂' FROM pet_shop"]),
        ("%sql SELECT * FROM default.pet_", ["%sql SELECT * FROM default.pet_shop"]),
        ("%sql SELECT leg¦ FROM pet_shop", ["%sql SELECT legs FROM pet_shop"]),
        ("%time %sql SELECT p.n¦ FROM pet_shop p", ["%time %sql SELECT p.name FROM pet_shop p"]),
    ],
)
def test_completion_starts_no_job(kernel, typed, completed):
    before = kernel.value(JOBS)
    assert kernel.complete(typed) == completed
    assert kernel.value(JOBS) == before


def test_scala_internals_are_hidden(kernel):
    names = [text.removeprefix("sc.sc().") for text in kernel.complete("sc.sc().")]
    assert "longAccumulator(" in names
    assert not [name for name in names if "$" in name or name.startswith("logInfo")]


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("spark.range(", "Dataset<Long> SparkSession.range(long start, long end)"),
        ('dbutils.fs.cp("a", "b', "cp(String from, String to, boolean recurse)"),
        ('dbutils.fs.ls("pets', "ls(String dir)"),
        ("displayHTML", "displayHTML(String html)"),
        ("pets", "pets: Dataset<Row> = [name: string, legs: int]"),
        ("%sql", "runs Spark SQL"),
    ],
)
def test_inspection(kernel, typed, wanted):
    assert wanted in kernel.inspect(typed)
