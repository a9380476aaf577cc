package dev.kiln.display.results;

import dev.kiln.display.rows.Heading;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.poi.ss.SpreadsheetVersion;
import org.apache.poi.ss.usermodel.Cell;
import org.apache.poi.ss.usermodel.CellStyle;
import org.apache.poi.ss.usermodel.Workbook;
import org.apache.poi.xssf.streaming.SXSSFRow;
import org.apache.poi.xssf.streaming.SXSSFSheet;
import org.apache.poi.xssf.streaming.SXSSFWorkbook;
import org.apache.spark.sql.Row;

/**
 * Writes a table as an Excel workbook. A value that Excel would round or shift is written as text.
 */
final class WorkbookWriter {
  private static final SpreadsheetVersion LIMITS = SpreadsheetVersion.EXCEL2007;
  private static final int EXCEL_DIGITS = 15;

  /**
   * Excel's calendar starts in 1900, with a leap day that never was, and its clock has
   * milliseconds.
   */
  private static final Pattern EXCEL_TIME =
      Pattern.compile("(19(?!00)|[2-9]\\d)\\d\\d-\\d\\d-\\d\\d( [\\d:]{8}(\\.\\d{1,3})?)?");

  /** What XML can't hold, and text that looks like Excel's escape for that. */
  private static final Pattern TO_ESCAPE =
      Pattern.compile("[\\x00-\\x08\\x0b-\\x1f\\ufffe\\uffff]|_(?=x\\p{XDigit}{4}_)");

  private final CellStyle day;
  private final CellStyle time;

  private WorkbookWriter(Workbook workbook) {
    day = workbook.createCellStyle();
    day.setDataFormat(workbook.createDataFormat().getFormat("yyyy-mm-dd"));
    time = workbook.createCellStyle();
    time.setDataFormat(workbook.createDataFormat().getFormat("yyyy-mm-dd hh:mm:ss"));
  }

  static void write(TableView table, OutputStream out) throws IOException {
    List<Heading> headings = table.headings();
    if (headings.size() > LIMITS.getMaxColumns()
        || table.rows().limit(LIMITS.getMaxRows()).count() == LIMITS.getMaxRows()) {
      throw new IllegalArgumentException(
          "A sheet holds 1,048,575 rows and 16,384 columns, and this result has more. Download it as CSV or Parquet.");
    }
    try (SXSSFWorkbook workbook = new SXSSFWorkbook()) {
      WorkbookWriter writer = new WorkbookWriter(workbook);
      SXSSFSheet sheet = workbook.createSheet("Table");
      sheet.createFreezePane(0, 1);
      SXSSFRow names = sheet.createRow(0);
      for (int i = 0; i < headings.size(); i++) {
        setText(names.createCell(i), headings.get(i).name());
        sheet.setColumnWidth(i, 20 * 256);
      }
      Iterator<Row> rows = table.rows().select(table.eachColumn(table::text)).toLocalIterator();
      for (int number = 1; rows.hasNext(); number++) {
        Row texts = rows.next();
        SXSSFRow row = sheet.createRow(number);
        for (int i = 0; i < headings.size(); i++) {
          if (!texts.isNullAt(i)) {
            writer.set(row.createCell(i), headings.get(i), texts.getString(i));
          }
        }
      }
      workbook.write(CloseShieldOutputStream.wrap(out));
    }
  }

  private void set(Cell cell, Heading heading, String text) {
    if (heading.kind() == Heading.Kind.NUMBER
        && Character.isDigit(text.charAt(text.length() - 1))
        && (heading.type().matches("float|double")
            || new BigDecimal(text).stripTrailingZeros().precision() <= EXCEL_DIGITS)) {
      cell.setCellValue(Double.parseDouble(text));
    } else if (heading.kind() == Heading.Kind.TIME && EXCEL_TIME.matcher(text).matches()) {
      cell.setCellValue(
          LocalDateTime.parse(text.contains(" ") ? text.replace(' ', 'T') : text + "T00:00"));
      cell.setCellStyle(text.contains(" ") ? time : day);
    } else if (heading.type().equals("boolean")) {
      cell.setCellValue(Boolean.parseBoolean(text));
    } else {
      setText(cell, text);
    }
  }

  private static void setText(Cell cell, String text) {
    String escaped =
        TO_ESCAPE
            .matcher(text)
            .replaceAll(found -> "_x%04X_".formatted((int) found.group().charAt(0)));
    if (escaped.length() > LIMITS.getMaxTextLength()) {
      throw new IllegalArgumentException(
          "A sheet's cell holds 32,767 characters, and a value in row "
              + cell.getRowIndex()
              + " has more. Download it as CSV or Parquet.");
    }
    cell.setCellValue(escaped);
  }
}
