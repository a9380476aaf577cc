package dev.kiln.workspace.magics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.Outcome;
import dev.kiln.kernel.testing.Rows;
import dev.kiln.workspace.SparkNotebook;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;

/** What notebooks for IJava and JJava use. */
class IJavaTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  @ParameterizedTest
  @Rows(
"""
display("<b>a</b>", "text/html") ⇒ text/html ⇒ <b>a</b>
display("$x$", "text/plain", "text/latex") ⇒ text/latex ⇒ $x$
display(Map.of("a", 1), "application/json") ⇒ application/json ⇒ {"a":1}
display(render("# a", "text/markdown")) ⇒ text/markdown ⇒ # a
display(new byte[] {1, 2}, "image/png") ⇒ image/png ⇒ AQI=
""")
  void aValueIsShownInTheFormThatIsNamed(String cell, String type, String form) {
    Outcome outcome = NOTEBOOK.run(cell);
    assertThat(outcome.shown(type)).isEqualTo(form);
    assertThat(outcome.value()).isNull();
  }

  @ParameterizedTest
  @Rows(
"""
display("{", "application/json") ⇒ can't be shown as application/json
display("a", "html") ⇒ not a MIME type
display("a", "image/png") ⇒ must be an image
%jars nowhere/*.jar ⇒ nowhere/*.jar has no jar
%classpath nowhere ⇒ nowhere does not exist
%load nowhere.java ⇒ not found
%mavenRepo only-an-id ⇒ %mavenRepo ID URL
%%loadFromPOM <dependency> ⇒ not well-formed XML
%%loadFromPOM <plugin/> ⇒ <plugin> has no effect
""")
  void aMistakeIsNamed(String cell, String told) {
    assertThat(NOTEBOOK.error(cell)).contains(told);
  }

  @Test
  void aLaterCellUpdatesADisplay() {
    NOTEBOOK.run("String id = display(\"first\");");
    assertThat(NOTEBOOK.run("updateDisplay(id, \"<i>second</i>\", \"text/html\");").updates())
        .singleElement()
        .satisfies(
            bundle -> assertThat(bundle.forms()).containsEntry("text/html", "<i>second</i>"));
  }

  @Test
  void aCellMayEndInAnImageOrARendering() {
    assertThat(NOTEBOOK.run("new java.awt.image.BufferedImage(1, 1, 1)").result().toString())
        .contains("image/png=iVBOR");
    assertThat(NOTEBOOK.run("render(\"<hr>\", \"text/html\")").result().toString())
        .contains("text/html=<hr>");
  }

  @Test
  void lineMagicsStandBetweenStatements() throws IOException {
    Files.writeString(
        SparkNotebook.FOLDER.resolve("Loaded.java"),
        "\uFEFFpackage from.file;\r\npublic class Loaded { public static int n = 2; }\r\n");
    Files.writeString(SparkNotebook.FOLDER.resolve("more.jsh"), "int more = 3");
    Files.createDirectories(SparkNotebook.FOLDER.resolve("resources"));
    Files.writeString(SparkNotebook.FOLDER.resolve("resources/four.txt"), "4");
    assertThat(
            NOTEBOOK.value(
                """
        // The set-up
        %load Loaded.java more
        int load = 5, rest = 7
        %load;
        var added = %classpath resour*
        String text = \"""
        %jars is text\""";
        "" + Loaded.n + more + rest + added.size() + text + new String(Thread.currentThread().getContextClassLoader().getResourceAsStream("four.txt").readAllBytes())
        """))
        .isEqualTo("2321%jars is text4");
  }
}
