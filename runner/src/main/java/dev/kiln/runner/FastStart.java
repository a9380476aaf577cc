package dev.kiln.runner;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kiln.home.Installation;
import dev.kiln.home.Problems;
import dev.kiln.workspace.process.ClassArchive;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Makes the {@link ClassArchive} by running a kernel on a throwaway home. */
public final class FastStart {
  private static final List<String> TRAINING =
      List.of(
          "record Sale(String city, int amount) {}\nvar sales = toDS(List.of(new Sale(\"a\", 1), new Sale(\"b\", 2)));",
          "var twice = udf((Integer n) -> 2 * n);\nsales.withColumn(\"twice\", twice.apply(col(\"amount\"))).createOrReplaceTempView(\"sales\");",
          "%sql SELECT city, sum(twice), row_number() OVER (ORDER BY city) FROM sales JOIN range(3) ON id = amount GROUP BY city ORDER BY city",
          "display(sales.withColumn(\"n\", row_number().over(Window.partitionBy(\"city\").orderBy(col(\"amount\").desc()))).where(\"n < 3\").orderBy(\"n\"));",
          "%sql SELECT split(concat_ws(',', collect_set(amount)), ','), sort_array(collect_list(struct(amount, TIMESTAMP_NTZ'2020-01-01'))), avg(amount) FROM sales GROUP BY city",
          "%sh printf 'a,b\\n1,x\\n' > /dbfs/tmp/a.csv",
          "%fs ls /tmp",
          "sc.textFile(\"/tmp/a.csv\").mapToPair(line -> new Tuple2<>(line, 1)).reduceByKey(Integer::sum).collect()",
          "spark.read().option(\"header\", true).option(\"inferSchema\", true).csv(\"/tmp/a.csv\").write().saveAsTable(\"t\");",
          "%sql UPDATE t SET b = 'y'; SELECT * FROM t; CREATE TABLE iceberg.db.t AS SELECT * FROM t; SELECT * FROM iceberg.db.t",
          "%sql INSERT INTO t VALUES (2, 'z'); SELECT b, count(*), sum(a) FROM t WHERE a > 0 GROUP BY b ORDER BY b",
          "spark.sql(\"SELECT a, max(b) FROM t GROUP BY a\").show();",
          "%sql SET spark.kiln.comet.minInputSize=0; SELECT b, count(DISTINCT a), sum(a * 1.5), rank() OVER (ORDER BY b) FROM t JOIN t AS u USING (a, b) WHERE b LIKE '_%' AND a IN (SELECT a FROM t) AND a > (SELECT min(a) FROM t) GROUP BY b ORDER BY 2");

  private FastStart() {}

  /** Kernels work without the archive, so a failure is told and is no more than that. */
  public static void prepare() {
    try {
      new ClassArchive(Installation.current()).ensure(FastStart::train);
    } catch (IOException e) {
      System.err.println("kiln: kernels will start more slowly. " + Problems.describe(e));
    }
  }

  private static void train(List<String> jvmOptions) throws IOException {
    try (ThrowawayHome throwaway = new ThrowawayHome();
        KernelProcess kernel =
            new KernelProcess(
                throwaway.home(),
                throwaway.home().root().resolve("training.ipynb"),
                jvmOptions,
                Map.of())) {
      kernel.awaitReady();
      for (String cell : TRAINING) {
        JsonNode reply = kernel.execute(cell, output -> {}, () -> false).orElseThrow();
        if (!reply.path("status").asText().equals("ok")) {
          throw new IOException("A trial cell failed: " + reply.path("evalue").asText());
        }
      }
    }
  }
}
