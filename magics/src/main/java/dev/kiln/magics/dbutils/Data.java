package dev.kiln.magics.dbutils;

import dev.kiln.display.Display;
import dev.kiln.display.charts.Summary;
import dev.kiln.magics.help.Help;
import org.apache.spark.sql.Dataset;

/** {@code dbutils.data}: a first look at a Dataset. */
public final class Data {
  private final Display display;

  public Data(Display display) {
    this.display = display;
  }

  /** Shows each column's nulls, distinct values, range and histogram, over all rows. */
  public void summarize(Dataset<?> data) {
    display.showRecords(Summary.of(data), Summary.Profile.class);
  }

  /** Lists the methods. */
  public void help() {
    System.out.println(Help.of("data").summary());
  }
}
