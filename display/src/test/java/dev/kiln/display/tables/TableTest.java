package dev.kiln.display.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.display.rows.Page;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Test;

class TableTest {
  private static final Page.Limits LIMITS = new Page.Limits(10, 1 << 20);

  @Test
  void columnsPastTheLimitAreCutWithANotice() {
    Row wide = RowFactory.create(IntStream.range(0, 12_000).boxed().toArray());
    Table table =
        Table.of(List.of(), Page.of(List.of(wide).iterator(), ValueRows::of, LIMITS), LIMITS);
    assertThat(table.rows().get(0)).hasSize(2000).endsWith("1999");
    assertThat(PipeLayout.of(table).strip())
        .endsWith("1 row; the first 2,000 of 12,000 columns (truncated)");
    assertThat(table.withRowCount("2 rows").footer()).startsWith("2 rows; the first 2,000");
  }
}
