"""A project comes in, and a job goes out to PySpark's own spark-submit."""

import os
import subprocess
import zipfile
from pathlib import Path

import pytest

from kiln_client import KILN, table_rows
from manual import blocks
from support import kiln, read_notebook, text_of, write_notebook

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>test.kiln</groupId><artifactId>shop</artifactId><version>${revision}</version>
<properties><revision>1</revision></properties>
<dependencies><dependency><groupId>org.apache.spark</groupId><artifactId>spark-sql_2.12</artifactId>
<version>3.0.0</version></dependency></dependencies></project>"""

SALES = [
    ("int least = 50;", "parameters"),
    "%run ./types",
    """var sales = toDS(List.of(new Sale(City.OSLO, 120), new Sale(City.ROME, 80), new Sale(City.OSLO, 20))).repartition(2);
sales.createOrReplaceTempView("sales");
dbutils.widgets.text("note", "none");
var rates = new HashMap<City, Integer>();
rates.put(City.OSLO, 2);
int rated(Sale sale) { return sale.amount() * rates.getOrDefault(sale.city(), 1); }""",
    'display(sales.filter(s -> s.amount() > least).map(s -> rated(s), Encoders.INT()).sort("value"));',
    'least = 100; display(sales.filter(s -> s.amount() > least).select(udf((String s) -> s + "!").apply(col("city")).as("c")));',
    "%sql SELECT city, sum(amount) total, :note note FROM sales WHERE amount < :least GROUP BY city ORDER BY city",
    "sales.javaRDD().mapToPair(s -> new Tuple2<>(new Sale(s.city(), 0), 1)).reduceByKey(Integer::sum, 5).count()",
    "record Key(Object any) {}\nsc.parallelize(List.of(City.OSLO, City.OSLO), 2).mapToPair(c -> new Tuple2<>(new Key(c), 1))"
    ".reduceByKey(Integer::sum, 5).count()",
    """long floor = 0; var ten = spark.range(10);
while (ten.filter(n -> n > floor).count() > 7 && floor < 9) floor++;
var some = new ArrayList<Long>(List.of(1L)); var kept = ten.filter(n -> some.contains(n)); some.add(2L);
floor + " " + kept.count()""",
    """int base = 21;
class Config {
  static final int TWICE; static { TWICE = base * 2; }
  static final String ID = UUID.randomUUID().toString();
  static final Map<String, Integer> RATES = new HashMap<>();
}
enum Tier { GOLD(base); final int worth; Tier(int worth) { this.worth = worth; } }
void fill(Map<String, Integer> rates) { rates.put("a", 7); }
fill(Config.RATES);
String id = Config.ID;
ten.map(n -> Config.TWICE + " " + Config.RATES + Tier.GOLD.worth + Config.ID.equals(id), Encoders.STRING()).distinct().first()""",
    "SparkSession spark = SparkSession.builder().getOrCreate(); spark.range(2).count()",
    "%sql SELECT typeof(:least) type",
    'dbutils.fs.put("/job/a.txt", "a b", true); spark.read().textFile("/job/a.txt").first()',
]


@pytest.fixture(scope="module")
def submit(kernel, tmp_path_factory):
    spark_home = Path(kernel.value("%python import pyspark; pyspark.__path__[0]").strip("'"))
    folder = tmp_path_factory.mktemp("submitted")
    env = {**os.environ, "SPARK_HOME": str(spark_home), "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": "2.13"}
    env |= {"KILN_HOME": str(folder / "home"), "SPARK_SUBMIT_OPTS": "-XX:TieredStopAtLevel=1"}

    def run(*arguments):
        quiet = ["-c", "spark.sql.shuffle.partitions=2", "-c", "spark.master.rest.enabled=false"]
        command = [spark_home / "bin/spark-submit", *quiet, *arguments]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-4000:]
        return done.stdout

    return run


def packaged(notebook, target):
    run = kiln("package", notebook, target)
    assert run.returncode == 0, run.stdout + run.stderr
    return target


def sales_notebook(folder):
    write_notebook(folder / "types.ipynb", "enum City { OSLO, ROME }\nrecord Sale(City city, int amount) {}")
    return write_notebook(folder / "sales.ipynb", *SALES)


def test_the_manuals_round_trip(kernel, submit, tmp_path):
    source, add, *cells = blocks("projects.md", "")[:4]
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/pom.xml").write_text(POM)

    def explore(text):
        (tmp_path / "Vat.java").write_text(text)
        subprocess.run(["javac", "-d", "shop/target/classes", "Vat.java"], cwd=tmp_path, check=True)
        said = kernel.run(add.replace("shop/", f"{tmp_path}/shop/")).stream("stdout")
        return said, [kernel.run(cell) for cell in cells][-1].rows

    assert explore(source) == (f"Added {tmp_path}/shop/target/classes\n", [["228"]])
    assert explore(source.replace("/ 100 * 19", "* 19 / 100")) == ("Reloaded shop.Vat\n", [["255"]])
    kernel.run('dbutils.widgets.remove("city");')
    jar = packaged(write_notebook(tmp_path / "report.ipynb", add, *cells), tmp_path / "report.jar")
    assert table_rows(submit(jar, "--city=Rome").split("\n", 1)[1]) == [["vat"], ["152"]]


@pytest.mark.parametrize("master", ["local[2]", pytest.param("local-cluster[2,1,1024]", marks=pytest.mark.slow)])
def test_a_job_prints_what_its_notebook_shows(submit, home, tmp_path, master):
    notebook = sales_notebook(tmp_path)
    given = ["least=70", "note=it's"]
    run = kiln("run", notebook, *[f"--param={each}" for each in given], "--output", tmp_path / "out.ipynb", home=home)
    assert run.returncode == 0, run.stdout
    shown = [line for cell in read_notebook(tmp_path / "out.ipynb").cells[3:] for line in text_of(cell).splitlines()]
    printed = submit("--master", master, packaged(notebook, tmp_path / "a.jar"), *[f"--{each}" for each in given])
    assert printed.splitlines()[1:] == [line for line in shown if line]
    assert [text for text in ("|OSLO|20   |it's|", "\n2 1\n", "42 {a=7}21true", "|int |") if text not in printed] == []


@pytest.mark.slow
def test_a_job_with_delta(submit, tmp_path):
    notebook = write_notebook(tmp_path / "a.ipynb", "%sql CREATE TABLE t AS SELECT 1 n; UPDATE t SET n = 2; TABLE t")
    assert "--packages io.delta:delta-spark" in kiln("package", notebook, tmp_path / "a.jar").stdout
    jars = [jar for group in ("delta", "unitycatalog") for jar in KILN.parents[1].glob(f"jars/io.{group}.*")]
    assert "|2  |" in submit("--jars", ",".join(map(str, jars)), tmp_path / "a.jar")


@pytest.mark.slow
def test_the_maven_project_builds_and_runs(submit, tmp_path):
    project = packaged(sales_notebook(tmp_path), tmp_path / "job")
    subprocess.run(["mvn", "--batch-mode", "--quiet", "package"], cwd=project, check=True)
    assert "|OSLO|20   |none|" in submit(project / "target/sales.jar")
    with zipfile.ZipFile(project / "target/sales.jar") as jar:
        assert not [name for name in jar.namelist() if name.startswith("scala/")]


def test_compile_names_each_error_once_and_runs_nothing(tmp_path):
    write_notebook(tmp_path / "lib.ipynb", "int twice(int n) { return 2 * n; }", "String s = 1;")
    write_notebook(
        tmp_path / "a.ipynb",
        "%run ./lib",
        f'Files.writeString(Path.of("{tmp_path}/ran"), "");\nvar n = twice("1");',
        "n + 1",
        "%sql\nOPTIMIZE t; ALTER TABLE t CREATE BRANCH b; SELECT :n, ${x};\nSELEC 1",
        ("nope", "raises-exception"),
    )
    run = kiln("compile", "a.ipynb", cwd=tmp_path)
    assert [line.split(" ")[0] for line in run.stdout.splitlines()] == [
        "a.ipynb:2:2:",
        "a.ipynb:4:3:",
        "lib.ipynb:2:1:",
    ]
    assert (run.returncode, run.stderr, (tmp_path / "ran").exists()) == (1, "", False)


def test_what_cannot_go_along_is_refused_by_cell(tmp_path):
    refused = {
        "%sh ls": "%sh",
        "%python 1": "%python",
        'dbutils.notebook.run("b", 0)': "dbutils.notebook.run",
        'Files.readString(Path.of("/dbfs/a"))': "/dbfs",
        "int k = 1; int f() { return k; } k = 2; spark.range(1).filter(n -> n > f()).count()": "more than once",
        "record R(int n) {} spark.createDataFrame(List.of(new R(1)), R.class)": "toDS",
        "int f(int n) { return n; }": "earlier cell calls",
        "enum One { I; int n; } One.I.n = 8; spark.range(1).filter(n -> n > One.I.n).count()": "an enum",
    }
    run = kiln("package", write_notebook(tmp_path / "a.ipynb", *refused), "a.jar", cwd=tmp_path)
    reasons = {int(line.split(":")[1]): line for line in run.stdout.splitlines()}
    assert [word for cell, word in enumerate(refused.values(), 1) if word not in reasons.get(cell, "")] == []
    assert (run.returncode, (tmp_path / "a.jar").exists()) == (1, False)


def test_task_values_pass_between_the_notebooks_of_a_run(home, tmp_path):
    first = write_notebook(tmp_path / "load.ipynb", 'Thread.sleep(1000); dbutils.jobs.taskValues.set("n", List.of(4));')
    read = 'var values = dbutils.jobs.taskValues; "" + values.get("load", "n") + values.get("load", "other", "x", "y")'
    second = write_notebook(tmp_path / "use.ipynb", read)
    assert kiln("run", first, second, "--jobs", "2", "--output", tmp_path / "out", home=home).returncode == 0
    assert text_of(read_notebook(tmp_path / "out/use.ipynb").cells[0]) == "[4]x"
