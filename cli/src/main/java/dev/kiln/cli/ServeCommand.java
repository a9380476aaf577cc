package dev.kiln.cli;

import dev.kiln.dbfs.DbfsFolder;
import dev.kiln.dbfs.HadoopSettings;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.Listening;
import dev.kiln.home.Tokens;
import dev.kiln.server.web.WebService;
import dev.kiln.spark.log.KernelLog;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code kiln serve}. */
@Command(
    name = "serve",
    description =
        "Serves DBFS over HTTP: Databricks' DBFS API 2.0, and /FileStore at /files. KILN_TOKEN sets the token; without it, a new one is printed.",
    footer = "%nExample: KILN_TOKEN=secret kiln serve --port 8899")
final class ServeCommand implements Callable<Integer> {
  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port; 0 is any free one. Default: 8899.")
  private int port = 8899;

  @Mixin private HostOption host = new HostOption();

  /** For a program that starts the service on demand, and holds the other end of its stdin. */
  @Option(names = "--until-stdin-closes", hidden = true)
  private boolean untilStdinCloses;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Home home = Home.fromEnvironment().open();
    KernelLog.sendTo(home.logs().resolve("serve.log"));
    new DbfsFolder(home).prepare(Installation.current());
    Listening listening = host.listening();
    listening.requireFree(port);
    Optional<String> given = Home.setting("KILN_TOKEN");
    String token = given.orElseGet(Tokens::create);
    try (WebService service =
        new WebService(home, HadoopSettings.forFiles(home), listening.host(), port, token)) {
      System.out.println("Kiln serves DBFS at " + listening.address(false, service.port()));
      if (given.isEmpty()) {
        System.out.println("Its token is " + token);
      }
      if (untilStdinCloses) {
        System.in.transferTo(OutputStream.nullOutputStream());
      } else {
        new CountDownLatch(1).await();
      }
    }
    return 0;
  }
}
