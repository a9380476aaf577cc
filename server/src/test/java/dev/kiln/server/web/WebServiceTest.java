package dev.kiln.server.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.databricks.sdk.WorkspaceClient;
import com.databricks.sdk.core.DatabricksConfig;
import com.databricks.sdk.core.error.platform.ResourceAlreadyExists;
import com.databricks.sdk.core.error.platform.ResourceDoesNotExist;
import com.databricks.sdk.mixin.DbfsExt;
import com.databricks.sdk.service.files.Delete;
import com.databricks.sdk.service.files.FileInfo;
import com.databricks.sdk.service.files.Move;
import com.databricks.sdk.service.files.Put;
import dev.kiln.dbfs.DbfsFileSystem;
import dev.kiln.home.Home;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WebServiceTest {
  @TempDir Path folder;

  @Test
  void theDatabricksSdkNeedsOnlyAHostAndAToken() throws IOException {
    Home home = new Home(folder).open();
    Configuration hadoop = new Configuration();
    DbfsFileSystem.settingsFor(home).forEach(hadoop::set);
    try (WebService service = new WebService(home, hadoop, "127.0.0.1", 0, "token")) {
      DbfsExt dbfs =
          new WorkspaceClient(
                  new DatabricksConfig()
                      .setHost("http://127.0.0.1:" + service.port())
                      .setToken("token")
                      .setAuthType("pat"))
              .dbfs();
      byte[] content = new byte[(5 << 20) / 2];
      new Random(1).nextBytes(content);
      dbfs.write(Path.of("/a/b c/data.bin"), content);
      dbfs.put(new Put().setPath("/a/empty"));
      dbfs.mkdirs("/a/folder");
      dbfs.move(new Move().setSourcePath("/a").setDestinationPath("/moved/a"));

      assertThat(dbfs.readAllBytes(Path.of("/moved/a/b c/data.bin"))).isEqualTo(content);
      assertThat(dbfs.readAllBytes(Path.of("/moved/a/empty"))).isEmpty();
      assertThat(dbfs.recursiveList("/moved"))
          .extracting(FileInfo::getPath)
          .contains("/moved/a/b c/data.bin", "/moved/a/empty");
      assertThat(dbfs.getStatus("dbfs:/moved/a/folder").getIsDir()).isTrue();
      assertThatThrownBy(
              () ->
                  dbfs.create(
                      new com.databricks.sdk.service.files.Create().setPath("/moved/a/empty")))
          .isInstanceOf(ResourceAlreadyExists.class);
      dbfs.delete(new Delete().setPath("/moved").setRecursive(true));
      assertThatThrownBy(() -> dbfs.getStatus("/moved")).isInstanceOf(ResourceDoesNotExist.class);
    }
  }

  @Test
  void anUploadIsDiscardedAfterTenIdleMinutes() throws IOException {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
    Uploads uploads = new Uploads(folder, now::get);
    ByteArrayOutputStream delivered = new ByteArrayOutputStream();
    long abandoned = uploads.begin(content -> content.writeTo(delivered));
    long used = uploads.begin(content -> content.writeTo(delivered));
    uploads.add(abandoned, new byte[] {1});
    now.set(Instant.ofEpochSecond(300));
    uploads.add(used, new byte[] {2});
    now.set(Instant.ofEpochSecond(601));
    uploads.discardIdle();

    assertThatThrownBy(() -> uploads.finish(abandoned)).hasMessageContaining("is not open");
    uploads.finish(used);
    assertThat(delivered.toByteArray()).containsExactly(2);
    assertThat(folder).isEmptyDirectory();
  }
}
