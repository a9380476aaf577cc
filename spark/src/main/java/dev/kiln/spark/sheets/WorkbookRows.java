package dev.kiln.spark.sheets;

import static java.util.Objects.requireNonNullElse;

import com.github.pjfanning.xlsx.SharedStringsImplementationType;
import com.github.pjfanning.xlsx.StreamingReader;
import com.github.pjfanning.xlsx.impl.StreamingCell;
import com.google.common.base.Splitter;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import com.google.common.primitives.Ints;
import java.io.IOException;
import java.io.InputStream;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.time.DurationFormatUtils;
import org.apache.poi.EncryptedDocumentException;
import org.apache.poi.poifs.filesystem.FileMagic;
import org.apache.poi.ss.usermodel.Cell;
import org.apache.poi.ss.usermodel.CellStyle;
import org.apache.poi.ss.usermodel.CellType;
import org.apache.poi.ss.usermodel.DataFormatter;
import org.apache.poi.ss.usermodel.DateUtil;
import org.apache.poi.ss.usermodel.FormulaError;
import org.apache.poi.ss.usermodel.Workbook;
import org.apache.poi.ss.usermodel.WorkbookFactory;
import org.apache.poi.ss.util.CellRangeAddress;
import org.apache.poi.ss.util.CellReference;
import org.apache.poi.ss.util.NumberToTextConverter;
import org.jspecify.annotations.Nullable;

/** The rows of a sheet in an Excel workbook, with numbers and dates written plainly. */
final class WorkbookRows implements Rows {
  private static final long MAX_BYTES = 100_000_000;
  private static final String RANGE = "[A-Z]{1,3}([1-9]\\d{0,6})?(:[A-Z]{1,3}([1-9]\\d{0,6})?)?";

  private final FilePart file;
  private final Workbook workbook;
  private final String sheetName;
  private final CellRangeAddress range;
  private final PeekingIterator<org.apache.poi.ss.usermodel.Row> rows;
  private final DataFormatter shown = new DataFormatter(Locale.US);
  private int nextRow;

  WorkbookRows(Bytes bytes, FilePart file, ReadOptions options) throws IOException {
    this.file = file;
    range = rangeOf(options);
    nextRow = range.getFirstRow();
    workbook = open(bytes, file);
    try {
      int index = options.get("sheet").map(this::indexOf).orElseGet(this::firstVisible);
      sheetName = workbook.getSheetName(index);
      rows = Iterators.peekingIterator(workbook.getSheetAt(index).rowIterator());
    } catch (RuntimeException e) {
      workbook.close();
      throw e;
    }
  }

  List<String> sheetNames() {
    return IntStream.range(0, workbook.getNumberOfSheets())
        .mapToObj(workbook::getSheetName)
        .toList();
  }

  String sheetName() {
    return sheetName;
  }

  /** Rows that the file leaves out come as one empty row. */
  @Override
  public @Nullable String @Nullable [] next() {
    while (rows.hasNext() && rows.peek().getRowNum() < range.getFirstRow()) {
      rows.next();
    }
    if (!rows.hasNext() || rows.peek().getRowNum() > range.getLastRow()) {
      return null;
    }
    if (rows.peek().getRowNum() > nextRow) {
      nextRow = rows.peek().getRowNum();
      return new String[0];
    }
    nextRow++;
    List<String> texts = new ArrayList<>();
    for (Cell cell : rows.next()) {
      if (range.containsColumn(cell.getColumnIndex())) {
        int at = cell.getColumnIndex() - range.getFirstColumn();
        texts.addAll(Collections.nCopies(Math.max(0, at + 1 - texts.size()), ""));
        texts.set(at, textOf(cell));
      }
    }
    return texts.toArray(String[]::new);
  }

  @Override
  public void close() throws IOException {
    workbook.close();
  }

  private static Workbook open(Bytes bytes, FilePart file) throws IOException {
    if (file.size() > MAX_BYTES) {
      throw file.problem("is over 100 MB, the limit for a workbook. Save its sheet as CSV.");
    }
    try (InputStream in = FileMagic.prepareToCheckMagic(bytes.open(file))) {
      return switch (FileMagic.valueOf(in)) {
        case OOXML ->
            StreamingReader.builder()
                .setSharedStringsImplementationType(SharedStringsImplementationType.POI_READ_ONLY)
                .open(in);
        case OLE2 -> WorkbookFactory.create(in);
        default ->
            throw new IOException(
                "its content is something else. If that is CSV, set format => 'csv'.");
      };
    } catch (EncryptedDocumentException e) {
      throw file.problem("is protected by a password. Save a copy without one.");
    } catch (IOException | RuntimeException e) {
      throw file.problem(
          "can't be read as an .xlsx or .xls workbook: "
              + ExceptionUtils.getRootCause(e).getMessage());
    }
  }

  /** A single cell is the table's top left corner. */
  private static CellRangeAddress rangeOf(ReadOptions options) {
    List<CellReference> corners =
        Splitter.on(':')
            .splitToStream(options.get("range", RANGE, "like B3:F100, B:F or B3").orElse("A1"))
            .map(CellReference::new)
            .toList();
    CellReference first = corners.get(0);
    CellReference last = corners.size() > 1 ? corners.get(1) : new CellReference("XFD");
    int top = Math.max(0, first.getRow()) + options.count("skipRows").orElse(0);
    return new CellRangeAddress(
        top, last.getRow() < 0 ? Integer.MAX_VALUE : last.getRow(), first.getCol(), last.getCol());
  }

  private int indexOf(String sheet) {
    List<String> names = sheetNames();
    return IntStream.range(0, names.size())
        .filter(i -> names.get(i).equalsIgnoreCase(sheet))
        .boxed()
        .findFirst()
        .or(
            () ->
                Optional.ofNullable(Ints.tryParse(sheet))
                    .map(number -> number - 1)
                    .filter(i -> i >= 0 && i < names.size()))
        .orElseThrow(() -> file.problem("has no sheet " + sheet + ". It has " + names + "."));
  }

  private int firstVisible() {
    return IntStream.range(0, workbook.getNumberOfSheets())
        .filter(i -> !workbook.isSheetHidden(i) && !workbook.isSheetVeryHidden(i))
        .findFirst()
        .orElse(0);
  }

  private String textOf(Cell cell) {
    boolean isFormula = cell.getCellType() == CellType.FORMULA;
    return switch (isFormula ? cell.getCachedFormulaResultType() : cell.getCellType()) {
      case NUMERIC -> numberOf(cell);
      case STRING -> cell.getStringCellValue().strip();
      case BOOLEAN -> String.valueOf(cell.getBooleanCellValue());
      case ERROR ->
          cell instanceof StreamingCell streamed
              ? streamed.getStringCellValue().replace("ERROR:", "").strip()
              : FormulaError.forInt(cell.getErrorCellValue()).getString();
      default -> {
        if (isFormula) {
          throw unsaved(cell);
        }
        yield "";
      }
    };
  }

  private IllegalArgumentException unsaved(Cell cell) {
    return file.problem(
        "has no saved value in "
            + cell.getAddress()
            + ". Open it in a spreadsheet program, and save it there.");
  }

  private String numberOf(Cell cell) {
    double value;
    try {
      value = cell.getNumericCellValue();
    } catch (NumberFormatException e) {
      throw unsaved(cell);
    }
    CellStyle style = cell.getCellStyle();
    String format = style == null ? "" : requireNonNullElse(style.getDataFormatString(), "");
    if (style != null && value >= 0 && DateUtil.isADateFormat(style.getDataFormat(), format)) {
      String codes =
          format.replaceAll("\"[^\"]*\"|\\[[^\\]]{3,}]|\\\\.", "").toLowerCase(Locale.ROOT);
      if (!codes.matches(".*[dy].*")
          && codes.matches(".*[hs].*")
          && (value < 1 || codes.contains("["))) {
        return DurationFormatUtils.formatDuration(Math.round(value * 86_400_000), "HH:mm:ss.SSS")
            .replace(".000", "");
      }
      LocalDateTime time = cell.getLocalDateTimeCellValue();
      return time.toLocalTime().equals(LocalTime.MIDNIGHT)
          ? time.toLocalDate().toString()
          : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    }
    // Such a format is how a sheet keeps the zeros of a code.
    if (style != null && format.matches("00[0\\\\ -]*") && value == Math.rint(value)) {
      return shown.formatRawCellContents(value, style.getDataFormat(), format);
    }
    // The 15 digits that Excel shows, but for a whole number that a program has stored.
    return value == Math.rint(value) && Math.abs(value) < 0x1p53
        ? Long.toString((long) value)
        : NumberToTextConverter.toText(value);
  }
}
