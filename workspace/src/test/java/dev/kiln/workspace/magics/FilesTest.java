package dev.kiln.workspace.magics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.Outcome;
import dev.kiln.workspace.SparkNotebook;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FilesTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  @Test
  void oddNames() {
    NOTEBOOK.run(
        "List.of(\"a b.csv\", \"a%20b.csv\", \"100%.csv\", \"c+d#e.csv\", \"売上.csv\").forEach(name -> dbutils.fs.put(\"/odd/\" + name, name));");
    assertThat(
            NOTEBOOK.value(
                "dbutils.fs.ls(\"/odd\").stream().filter(f -> spark.read().csv(f.path()).first().get(0).equals(f.name())).count()"))
        .isEqualTo("5");
    assertThat(NOTEBOOK.value("%fs head \"/odd/a b.csv\"")).isEqualTo("a b.csv");
  }

  @Test
  void commandsOptionsAndNotices() {
    assertThat(NOTEBOOK.run("%fs\nput /opts/a.txt 'one two é'").stdout())
        .isEqualTo("Wrote 10 bytes.\n");
    assertThat(NOTEBOOK.error("%fs put /opts/a.txt x")).contains("overwrite");
    Outcome cut = NOTEBOOK.run("%fs head --maxBytes=9 /opts/a.txt");
    assertThat(cut.stdout()).isEqualTo("[Truncated to first 9 bytes]\n");
    assertThat(cut.value()).isEqualTo("one two ");
    assertThat(NOTEBOOK.value("%fs put -f /opts/a.txt '-r'")).isEqualTo("true");
    NOTEBOOK.run("%fs cp /opts/a.txt /opts/new/");
    assertThat(NOTEBOOK.value("%fs head /opts/new/a.txt")).isEqualTo("-r");
    assertThat(NOTEBOOK.error("%fs rm /opts")).contains("recurse");
    assertThat(NOTEBOOK.error("%fs rm /opts/a b.txt")).contains("true or false");
    assertThat(NOTEBOOK.value("%fs rm -rf /opts")).isEqualTo("true");
    assertThat(NOTEBOOK.value("%fs rm -rf /opts")).isEqualTo("false");
    assertThat(NOTEBOOK.error("%fs dir")).contains("These are: cp");
    assertThat(NOTEBOOK.run("dbutils.fs.help(\"cp\");").stdout()).contains("merge");
    assertThat(NOTEBOOK.run("%fs help").stdout()).contains("mkdirs(dir)");
  }

  @Test
  void wildcardsYieldToLiteralNames() {
    NOTEBOOK.run(
        "List.of(\"a1.csv\", \"a2.csv\", \"a[1].csv\", \"b.txt\", \"sub/a3.csv\").forEach(name -> dbutils.fs.put(\"/wild/\" + name, name));");
    assertThat(names("/wild/a?.csv")).containsExactly("a1.csv", "a2.csv");
    assertThat(names("/wild/a[1].csv")).containsExactly("a[1].csv");
    assertThat(NOTEBOOK.error("dbutils.fs.ls(\"/wild/*.csv\")")).contains("does not exist");
    assertThat(NOTEBOOK.error("%fs cp /wild/*.json /wild2")).contains("Nothing matches");
    NOTEBOOK.run("%fs cp /wild/*/*.csv /wild2");
    NOTEBOOK.run("%fs mv /wild/{a1,b}.* /wild2");
    assertThat(names("/wild2")).containsExactly("a1.csv", "a3.csv", "b.txt");
    assertThat(NOTEBOOK.error("%fs rm /wild/*")).contains("nothing was done");
    NOTEBOOK.run("%fs rm /wild/a[1].csv");
    assertThat(names("/wild")).containsExactly("a2.csv", "sub/");
  }

  @Test
  void aQuotedWordIsAName() {
    NOTEBOOK.run(
        "List.of(\"r1/a\", \"my dir/b.csv\", \"r[2]/c\").forEach(name -> dbutils.fs.put(\"/quoted/\" + name, name));");
    assertThat(NOTEBOOK.value("%fs rm -r \"/quoted/r[1]\"")).isEqualTo("false");
    assertThat(NOTEBOOK.error("%fs mv -r --from='/quoted/r?' /gone")).contains("does not exist");
    assertThat(NOTEBOOK.error("%fs rm -r \"/quoted/*\"")).contains("outside quotes");
    assertThat(names("/quoted")).containsExactly("my dir/", "r1/", "r[2]/");
    assertThat(names("\"/quoted/my dir\"/*.csv")).containsExactly("b.csv");
    assertThat(names("/quoted/\"r[2]\"/*")).containsExactly("c");
  }

  @Test
  void aLongCopyShowsProgress() {
    NOTEBOOK.run("!mkfifo slow; (exec > slow; echo a; sleep 2.5; echo b) &");
    assertThat(NOTEBOOK.run("%fs cp \"file:" + SparkNotebook.FOLDER + "/slow\" /tmp/slow").stdout())
        .contains("Copied ");
    assertThat(NOTEBOOK.value("%fs head /tmp/slow")).isEqualTo("a\nb\n");
  }

  private static List<String> names(String path) {
    return NOTEBOOK.run("%fs ls " + path).rows().stream()
        .map(row -> row.split("\\|", -1)[1])
        .toList();
  }
}
