package bench;

import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.StringJoiner;

/** Writes TPC-H's tables at scale 1 into a folder as text, and prints each one's name and columns. */
public final class MakeTpch {
  private MakeTpch() {}

  public static void main(String[] args) throws IOException {
    for (TpchTable<?> table : TpchTable.getTables()) {
      try (PrintWriter out = new PrintWriter(Files.newBufferedWriter(Path.of(args[0], table.getTableName())))) {
        for (TpchEntity row : table.createGenerator(1, 1, 1)) {
          out.println(row.toLine());
        }
      }
      StringJoiner columns = new StringJoiner(", ", table.getTableName() + " ", "");
      for (var column : table.getColumns()) {
        columns.add(column.getColumnName() + " " + switch (column.getType().getBase()) {
          case IDENTIFIER -> "BIGINT";
          case INTEGER -> "INT";
          case DATE -> "DATE";
          case DOUBLE -> "DECIMAL(12, 2)";
          case VARCHAR -> "STRING";
        });
      }
      System.out.println(columns);
    }
  }
}
