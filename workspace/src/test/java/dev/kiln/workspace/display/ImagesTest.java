package dev.kiln.workspace.display;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.workspace.SparkNotebook;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ImagesTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  private static final Path LOGO = SparkNotebook.HOME.dbfs().resolve("FileStore/images/logo.png");

  @Test
  void anImageOrItsFileIsAPicture() throws Exception {
    byte[] drawn =
        Base64.getDecoder()
            .decode(
                NOTEBOOK
                    .run("display(new java.awt.image.BufferedImage(3, 2, 1));")
                    .shown("image/png"));
    assertThat(javax.imageio.ImageIO.read(new ByteArrayInputStream(drawn)).getWidth()).isEqualTo(3);
    assertThat(drawn).endsWith(HexFormat.of().parseHex("49454e44ae426082"));
    assertThat(NOTEBOOK.run("display(Path.of(\"" + LOGO + "\"));").shown("image/png"))
        .isEqualTo(logo());
  }

  @Test
  void imagesInFileStoreAreEmbedded() throws Exception {
    String data = "data:image/png;base64," + logo();
    NOTEBOOK.run("%fs cp /FileStore/images/logo.png '/FileStore/my logo.PNG'");
    assertThat(
            NOTEBOOK
                .run(
                    "displayHTML(\"<img src='/files/my%20logo.PNG?v=1'><IMG SRC=files/images/logo.png>\");")
                .shown(MimeBundle.HTML))
        .isEqualTo("<img src='" + data + "'><IMG SRC=" + data + ">");
    assertThat(NOTEBOOK.run("%md\n# A ![](files/images/logo.png)").shown("text/markdown"))
        .isEqualTo("# A ![](" + data + ")");
    assertThat(NOTEBOOK.run("displayHTML(\"<img src=/files/none.png>\");").stderr())
        .contains("none.png does not exist");
  }

  private static String logo() throws IOException {
    return Base64.getEncoder().encodeToString(Files.readAllBytes(LOGO));
  }
}
