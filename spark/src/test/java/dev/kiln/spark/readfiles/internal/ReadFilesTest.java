package dev.kiln.spark.readfiles.internal;

import static dev.kiln.spark.TestSession.HOME;
import static dev.kiln.spark.TestSession.SPARK;
import static dev.kiln.spark.TestSession.rows;
import static dev.kiln.spark.TestSession.sql;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kiln.home.Unchecked;
import dev.kiln.kernel.testing.Rows;
import dev.kiln.spark.TestSession;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.poi.ss.usermodel.Workbook;
import org.apache.poi.ss.usermodel.WorkbookFactory;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestSession.class)
class ReadFilesTest {
  private static final AtomicInteger NAMES = new AtomicInteger();

  private static String land(String name, byte[] content) throws IOException {
    Path file = HOME.dbfs().resolve(name);
    Files.createDirectories(file.getParent());
    Files.write(file, content);
    return "/" + name;
  }

  private static String land(String name, String text) throws IOException {
    return land(name, text.getBytes(UTF_8));
  }

  /** In the tables below, ¶ is a line feed, ␍ a carriage return and → a tab. */
  private static String call(String text, String options) throws IOException {
    String name =
        "files/_" + NAMES.incrementAndGet() + (text.matches("\uFEFF?[\\[{].*") ? ".json" : ".csv");
    return "read_files('"
        + land(name, text.replace('¶', '\n').replace('␍', '\r').replace('→', '\t'))
        + "'"
        + (options.equals("-") ? "" : ", " + options)
        + ")";
  }

  private static String shown(String call) {
    Dataset<Row> rows = SPARK.sql("SELECT * FROM " + call);
    return (rows.schema().simpleString().replaceAll("^struct<|>$", "")
            + " "
            + rows.collectAsList().stream().map(Row::toString).collect(joining(" ")))
        .replace('\n', '¶')
        .replaceAll(",\"_file_path\":\"[^\"]*\"", "")
        .strip();
  }

  @ParameterizedTest
  @Rows(
      """
      a,b,n¶2,"said ""hi"", then¶left",20 ⇒ - ⇒ a:int,b:string,n:int [2,said "hi", then¶left,20]
      a,b¶1,"as \\"Spark\\", writes" ⇒ - ⇒ a:int,b:string [1,as "Spark", writes]
      a,b¶1,"C:\\"¶2,12" pizza ⇒ - ⇒ a:int,b:string [1,C:\\] [2,12" pizza]
      id;city;amount¶1;Oslo;10,5¶2;Rome;1.234 ⇒ - ⇒ id:int,city:string,amount:double [1,Oslo,10.5] [2,Rome,1234.0]
      sep=;¶a,b;c¶x,y;2 ⇒ - ⇒ a,b:string,c:int [x,y,2]
      a→b¶→2¶#3→ ⇒ - ⇒ a:string,b:int [null,2] [#3,null]
      \uFEFFSales, 2024␍¶␍¶a ;b;c;␍¶1; x ;2;␍;;;¶ ¶3;"y ";4; ⇒ - ⇒ a:int,b:string,c:int [1,x,2] [3,y ,4]
      ,a,A,a_2¶0,1,2,3 ⇒ - ⇒ _c0:int,a:int,A_3:int,a_2:int [0,1,2,3]
      country,2019,2020¶NO,1,2 ⇒ - ⇒ country:string,2019:int,2020:int [NO,1,2]
      1,x¶2,y,z ⇒ header => false ⇒ _c0:int,_c1:string,_c2:string [1,x,null] [2,y,z]
      zip,id,tel,gene¶01234,1234567890123456789012345678901234567890,+4755501000,2310009E13 ⇒ - ⇒ zip:string,id:string,tel:string,gene:string [01234,1234567890123456789012345678901234567890,+4755501000,2310009E13]
      a,b,c,d¶2147483648,9007199254740993,0.30000000000000004,1e3¶1,0.5,NaN,−2 ⇒ - ⇒ a:bigint,b:decimal(17,1),c:double,d:double [2147483648,9007199254740993.0,0.30000000000000004,1000.0] [1,0.5,NaN,-2.0]
      a,b,c,d¶"1,234","1,234",1.234,01/02/2024¶5,"2,000.5",2.345,03/04/2024 ⇒ - ⇒ a:string,b:double,c:double,d:string [1,234,1234.0,1.234,01/02/2024] [5,2000.5,2.345,03/04/2024]
      a;b¶1.234;x ⇒ - ⇒ a:string,b:string [1.234,x]
      a,d¶"1,234",1/2/24 ⇒ decimalSeparator => '.', dateFormat => 'dd/MM/yy' ⇒ a:int,d:date [1234,2024-02-01]
      a,b,c,d¶01/02/2024,1/2/2024,1.2.2024,"Feb 1, 2024"¶13/02/2024,1/13/2024,2024/2/3,3-FEB-2024 ⇒ - ⇒ a:date,b:date,c:date,d:date [2024-02-01,2024-01-02,2024-02-01,2024-02-01] [2024-02-13,2024-01-13,2024-02-03,2024-02-03]
      t,d,b¶1/13/2024 12:05 AM,2023-02-29,TRUE¶2024-01-14,2023-02-28,false ⇒ - ⇒ t:timestamp,d:string,b:boolean [2024-01-13 00:05:00.0,2023-02-29,true] [2024-01-14 00:00:00.0,2023-02-28,false]
      d;p¶+1.234;1,5¶-2.500;3 ⇒ - ⇒ d:int,p:double [1234,1.5] [-2500,3.0]
      Sales,North¶¶a,_metadata¶x,1 ⇒ - ⇒ a:string,_metadata_2:int [x,1]
      {"a":1}¶[{"a":2},{"a":3}]¶{"a":4}{"a":5} ⇒ - ⇒ a:bigint [1] [2] [3] [4] [5]
      n,m¶NA,1¶2,NA ⇒ nullValue => 'NA' ⇒ n:int,m:int [null,1] [2,null]
      N;id;more¶1,5;1;¶lots;2;x¶1,005;3; ⇒ schema => 'id INT, n DECIMAL(4,2)' ⇒ id:int,n:decimal(4,2),_rescued_data:string [1,1.50,null] [2,null,{"N":"lots","more":"x"}] [3,1.01,{"N":"1.005"}]
      1,x ⇒ header => false, schema => 'id INT, s STRING' ⇒ id:int,s:string,_rescued_data:string [1,x,null]
      a,b¶1,2¶3,4¶5,6,7 ⇒ mode => 'PERMISSIVE' ⇒ a:int,b:int,_rescued_data:string [1,2,null] [3,4,null] [null,null,{"_corrupt_record":"5,6,7"}]
      a,b¶1,2¶3,4¶5,6,7 ⇒ mode => 'DROPMALFORMED', schemaHints => 'b STRING' ⇒ a:int,b:string [1,2] [3,4]
      \uFEFF{"a":1}␍¶␍¶{"a":2,"b":[true]} ⇒ - ⇒ a:bigint,b:array<boolean> [1,null] [2,ArraySeq(true)]
      [¶ {"a": 12345678901234567890},¶ {"a": 2}¶] ⇒ - ⇒ a:decimal(20,0) [12345678901234567890] [2]
      {¶ "a": {"b": "x"}¶} ⇒ - ⇒ a:struct<b:string> [[x]]
      {"a":1}¶{"a":"two","b":3}¶{"a ⇒ schema => 'a INT' ⇒ a:int,_rescued_data:string [1,null] [null,{"a":"two","b":"3"}] [null,{"_corrupt_record":"{\\"a"}]
      a,b¶¶1,2 ⇒ format => 'text' ⇒ value:string [a,b] [] [1,2]
      """)
  void aFileGivesItsValues(String text, String options, String wanted) throws IOException {
    assertThat(shown(call(text, options))).isEqualTo(wanted);
  }

  @ParameterizedTest
  @Rows(
      """
      a,b¶1,2¶3,4¶5,6,7 ⇒ - ⇒ more values than its 2 columns: [5, 6, 7]
      a,b¶1,"open¶2,x ⇒ - ⇒ ends inside a quote
      a,b¶1,x¶2,"Weird Al" Y ⇒ - ⇒ stray quote in the row at line 3
      name¶Smith, J¶Doe, A ⇒ header => true ⇒ could be [name] or [Smith, J]
      id,tags¶1,a,b,c¶2,d,e,f ⇒ - ⇒ Set skipRows
      {"a":1}¶{"a":2}, {"a":3} ⇒ - ⇒ no JSON object
      1,Oslo¶2,Rome ⇒ - ⇒ Set header => false
      a, b;c¶x;1,5 ⇒ - ⇒ Set the option sep
      d¶01/02/2024 ⇒ schema => 'd DATE' ⇒ '01/02/2024' can be read in two ways. Set a dateFormat
      x,y¶a,b ⇒ schema => 'p STRING, q STRING' ⇒ none of the schema's names
      n¶1¶x ⇒ schema => 'n INT', mode => 'FAILFAST' ⇒ {"n":"x"
      {"a":1}¶oops ⇒ - ⇒ no JSON object: oops
      [{"a":1},¶{"a": ⇒ - ⇒ is not JSON at line 2
      ¶ ⇒ - ⇒ has no data
      a¶1 ⇒ heder => true ⇒ has no option heder
      a¶1 ⇒ format => 'excel' ⇒ set format => 'csv'
      """)
  void whatIsInDoubtFailsByName(String text, String options, String wanted) throws IOException {
    String call = call(text, options);
    assertThatThrownBy(() -> shown(call)).hasStackTraceContaining(wanted);
  }

  @Test
  void anEncodingIsNamedOrMarkedAndNeverGuessed() throws IOException {
    Map.of("csv", "city\nKöln", "json", "{\"city\":\"Köln\"}", "txt", "Köln")
        .forEach(
            (extension, text) -> {
              String path =
                  Unchecked.get(
                      () ->
                          land(
                              "cities." + extension,
                              text.getBytes(Charset.forName("windows-1252"))));
              assertThatThrownBy(() -> rows("FROM read_files('" + path + "')"))
                  .hasStackTraceContaining("encoding => 'windows-1252'");
              assertThat(rows("FROM read_files('" + path + "', encoding => 'windows-1252')"))
                  .isEqualTo("[Köln]");
            });
    assertThat(
            rows(
                "FROM read_files('"
                    + land("wide.csv", "a\tb\r\nKöln\t1\r\n".getBytes(UTF_16))
                    + "')"))
        .isEqualTo("[Köln,1]");
  }

  @Test
  void aFileThatHasChangedIsNotReadByItsOldHeader() throws IOException {
    Dataset<Row> rows = ReadFiles.rows(SPARK, land("swapped.csv", "a,b\n1,2"), Map.of());
    land("swapped.csv", "b,a\n2,1");
    Files.setLastModifiedTime(HOME.dbfs().resolve("swapped.csv"), FileTime.fromMillis(1));
    assertThatThrownBy(rows::collectAsList).hasStackTraceContaining("has changed");
  }

  @Test
  void oneKindOfFileSettlesNothingForAnother() throws IOException {
    land("mixed/k=1/de.csv", "id;n\n1;10,5");
    land("mixed/k=2/us.csv", "id,n,k\n2,1.250,7");
    assertThat(rows("FROM read_files('/mixed')")).isEqualTo("[1,10,5,1] [2,1.250,7]");
    SPARK.sql("SELECT r'a,b\\c' s").write().option("header", true).csv("/of-spark");
    assertThat(rows("FROM read_files('/of-spark')")).isEqualTo("[a,b\\c]");
  }

  @Test
  void aFolderIsReadByNames() throws IOException {
    land("visits 2/day=1/zip=007/_a [1].csv", "id,n\n1,5\n");
    try (var packed =
        new GZIPOutputStream(
            Files.newOutputStream(
                HOME.dbfs().resolve(land("visits 2/day=2/zip=008/b.csv.gz", "").substring(1))))) {
      packed.write("N;ID;note\n6,5;2;x\n".getBytes(UTF_8));
    }
    for (String other : List.of("_SUCCESS", "README.md", "_temporary/c.csv", "empty.csv")) {
      land("visits 2/" + other, other.startsWith("empty") ? "" : "no data");
    }
    assertThat(shown("read_files('/visits 2') ORDER BY id"))
        .isEqualTo(
            "id:int,n:double,note:string,day:int,zip:string [1,5.0,null,1,007] [2,6.5,x,2,008]");
    assertThat(
            rows(
                "SELECT _metadata.file_name, day FROM read_files('/visits 2/*/*/*.csv*') WHERE day > 1"))
        .isEqualTo("[b.csv.gz,2]");
    land("visits 2/more.json", "{}");
    assertThatThrownBy(() -> shown("read_files('/visits 2')"))
        .hasMessageContaining("pathGlobFilter");
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "avro", "json", "delta"})
  void aFolderThatSparkWrote(String format) {
    String folder = "/written/" + format;
    SPARK
        .sql("SELECT id, id % 2 odd FROM range(3)")
        .write()
        .format(format)
        .partitionBy("odd")
        .save(folder);
    SPARK
        .sql("SELECT 3L id, 'x' more, 1L odd")
        .write()
        .format(format)
        .partitionBy("odd")
        .mode("append")
        .option("mergeSchema", true)
        .save(folder);
    assertThat(rows("SELECT id, more, odd FROM read_files('" + folder + "') WHERE odd = 1"))
        .isEqualTo("[1,null,1] [3,x,1]");
  }

  @Test
  void aTablesFolderGivesNoDeletedRow() {
    SPARK.conf().set("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog");
    SPARK.conf().set("spark.sql.catalog.lake.type", "jdbc");
    SPARK.conf().set("spark.sql.catalog.lake.uri", "jdbc:sqlite:" + HOME.run().resolve("lake.db"));
    String warehouse = "file:" + HOME.run().resolve("lake");
    SPARK.conf().set("spark.sql.catalog.lake.warehouse", warehouse);
    sql("CREATE TABLE lake.db.t AS FROM range(3); DELETE FROM lake.db.t WHERE id = 1");
    assertThat(rows("FROM read_files('" + warehouse + "/db/t')")).isEqualTo("[0] [2]");
    assertThatThrownBy(() -> rows("FROM read_files('" + warehouse + "/db/t/data')"))
        .hasMessageContaining("deleted rows");
    assertThatThrownBy(() -> rows("FROM read_files('" + warehouse + "')"))
        .hasMessageContaining("holds the table");
  }

  @Test
  void anyHeaderMakesATableAndAView() throws IOException {
    String call = call("Order ID,Total (EUR),a.b¶1,2.5,x", "-");
    sql(
        "CREATE TABLE orders USING delta AS FROM "
            + call
            + "; CREATE OR REPLACE TABLE orders USING delta AS FROM "
            + call
            + "; CREATE VIEW fresh AS FROM "
            + call);
    SPARK.sql("FROM " + call).write().format("delta").saveAsTable("saved");
    SPARK.sql("FROM " + call).write().format("delta").save("/orders");
    for (String table : List.of("orders", "fresh", "saved", "delta.`/orders`")) {
      assertThat(rows("SELECT `Order ID`, `Total (EUR)`, `a.b` FROM " + table))
          .isEqualTo("[1,2.5,x]");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLargeFileIsCutOnlyWhereThatIsSafe(boolean hasLineBreak) throws IOException {
    int count = 200_000;
    String text =
        IntStream.range(0, count)
            .mapToObj(
                i ->
                    i
                        + (hasLineBreak && i > count / 3 ? ",\"1,ø\r\n2,\"" : ",ø, some text")
                            .replace("ø, ", "ø ")
                        + ","
                        + (i == count - 1 ? "0.5" : "1"))
            .collect(joining("\r\n", "Title\r\nid,note,n\r\n", ""));
    SPARK.conf().set("spark.sql.files.maxPartitionBytes", "300001");
    try {
      Dataset<Row> rows =
          ReadFiles.rows(SPARK, land("large" + hasLineBreak + ".csv", text), Map.of());
      assertThat(rows.selectExpr("count(DISTINCT id)", "sum(n)").first().toString())
          .isEqualTo("[200000,199999.5]");
      assertThat(rows.rdd().getNumPartitions() > 1).isEqualTo(!hasLineBreak);
    } finally {
      SPARK.conf().unset("spark.sql.files.maxPartitionBytes");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"xlsx", "xls"})
  void aWorkbook(String extension) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (Workbook workbook = WorkbookFactory.create(extension.equals("xlsx"))) {
      workbook.createSheet("Notes").createRow(0).createCell(0).setCellValue("note");
      var sheet = workbook.createSheet("Sales");
      sheet.createRow(0).createCell(0).setCellValue("Sales of 2024");
      var names = sheet.createRow(2);
      var values = sheet.createRow(4);
      List<String> formats = List.of("00000", "0.0", "d/m/yy", "h:mm", "m/d/yy h:mm");
      List<Double> numbers = List.of(1234.0, 0.1 + 0.2, 45323.0, 0.5, 45323.75);
      for (int i = 0; i < formats.size(); i++) {
        names.createCell(i + 1).setCellValue("c" + i);
        var style = workbook.createCellStyle();
        style.setDataFormat(workbook.createDataFormat().getFormat(formats.get(i)));
        values.createCell(i + 1).setCellValue(numbers.get(i));
        values.getCell(i + 1).setCellStyle(style);
      }
      names.createCell(6).setCellValue("twice");
      values.createCell(6).setCellFormula("2 * B5");
      workbook.getCreationHelper().createFormulaEvaluator().evaluateAll();
      workbook.write(bytes);
    }
    String path = land("sales." + extension, bytes.toByteArray());
    assertThat(shown("read_files('" + path + "', sheet => 'sales')"))
        .isEqualTo(
            "c0:string,c1:double,c2:date,c3:string,c4:timestamp,twice:int [01234,0.3,2024-02-01,12:00:00,2024-02-01 18:00:00.0,2468]");
    assertThat(shown("read_files('" + path + "', sheet => 2, range => 'C5:D9', header => false)"))
        .isEqualTo("_c0:double,_c1:date [0.3,2024-02-01]");
    assertThat(ReadFiles.read(SPARK, path, Map.of()).notes())
        .singleElement()
        .asString()
        .contains("has the sheets [Notes, Sales]");
    assertThatThrownBy(() -> shown("read_files('" + path + "', sheet => 'x')"))
        .hasMessageContaining("It has [Notes, Sales]");
  }
}
