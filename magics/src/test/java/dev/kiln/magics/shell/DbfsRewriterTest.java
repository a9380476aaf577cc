package dev.kiln.magics.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kiln.dbfs.DbfsFolder;
import dev.kiln.kernel.cell.CellFailure;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DbfsRewriterTest {
  /** In these scripts, @ is a /dbfs that is rewritten, and § one that stays. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "@/bin/job",
        "ls @/a @;",
        "cat \"@/a b\" '@'",
        "x >@/a",
        "x 2>\"@/a\" <'@/b'",
        "n=$(ls @ | wc -l)",
        "echo \"$(cat @/a)\"",
        "tar -C @ -xf a.tar",
        "curl -sSo @/a http://h",
        "if [ -d @/a ]; then rm -r @/a; fi",
        "LC_ALL=C sort \\\n @/a",
        "grep 'x y' @/a",
        "ls @/mnt/s3x",
        "ls @ # as in §/a",
        "cat > a.sh <<'END'\n#!/bin/sh\ncp $(ls §) .\nEND",
        "cat > @/job.conf <<'END'\ninput=§/raw\nrm §/a\nEND\nls @",
        "tee a <<-END\n\t§/raw\n\tEND\nls @"
      })
  void rewritesWhatIsSurelyAPathAndLeavesWhatIsSurelyText(String script) {
    assertThat(rewrite(script.replaceAll("[@§]", "/dbfs")))
        .isEqualTo(script.replace("@", "/R").replace("§", "/dbfs"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo @/a > list",
        "printf '%s' @",
        "a=@/x",
        "grep @/a log",
        "grep -c '@' log",
        "grep --include '*.txt' '@/a' log",
        "awk -F ',' '@/ {print}' a",
        "sed -i '' '@/d' a",
        "sed 's|@|x|' a",
        "find . -path @/a",
        "cat <<< @/a",
        "./job @/a",
        "python -c \"open('@/a')\"",
        "python <<END\nopen('@/a')\nEND",
        "cat <<END | sh\nrm @/a\nEND",
        "cat > a <<END\n$(ls @)\nEND",
        "ls ${A:-@/a}",
        "tar --exclude @/a -cf a.tar b",
        "ls `echo @`"
      })
  void refusesWhatCouldBeEither(String script) {
    assertThatThrownBy(() -> rewrite("true\n" + script.replace("@", "/dbfs")))
        .hasMessageMatching("Nothing was run: /dbfs in line [23] .*\\$DBFS_ROOT.*");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a/dbfs/x",
        "./dbfs",
        "~/dbfs",
        "/dbfs2",
        "/dbfs.txt",
        "/dbfs-old",
        "$HOME/dbfs",
        "${A}/dbfs",
        "\"$A\"/dbfs",
        "http://dbfs/x",
        "/a/*/dbfs",
        "/d\"\"bfs"
      })
  void leavesOtherPaths(String word) {
    assertThat(rewrite("ls " + word)).isEqualTo("ls " + word);
  }

  @Test
  void anObjectStoreLeadsNowhere() {
    assertThat(rewrite("mv a /dbfs/mnt/s3"))
        .isEqualTo("mv a " + DbfsFolder.OUT_OF_REACH + "/mnt/s3");
  }

  @Property(seed = "1", tries = 1000)
  void nothingButTheWordIsEverChanged(@ForAll("script") String script) {
    try {
      assertThat(rewrite(script).replace("/R", "/dbfs")).isEqualTo(script);
    } catch (CellFailure refused) {
      assertThat(script).contains("/dbfs");
    }
  }

  @Provide
  Arbitrary<String> script() {
    return Arbitraries.of(
            "/dbfs", "/", "ls", "cat", " ", "\"", "'", "$1", "\\", "\n", "=", "$(", ")", "<<", ">",
            "&", "|", "#", "`")
        .list()
        .ofMaxSize(12)
        .map(parts -> String.join("", parts));
  }

  private static String rewrite(String script) {
    return DbfsRewriter.rewrite(script, "/R", List.of("/mnt/s3"));
  }
}
