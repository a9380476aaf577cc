package dev.kiln.server;

import dev.kiln.home.FileLocks;
import dev.kiln.home.Home;
import dev.kiln.home.Installation;
import dev.kiln.home.ServiceFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;

/**
 * The process that serves one home. Its first client starts it, and it ends soon after its last.
 * {@link ServiceFiles} describes how they meet.
 */
public final class HomeService {
  private static final Duration LINGER = Duration.ofSeconds(8);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  private HomeService() {}

  public static void main(String[] args) throws Exception {
    Home home = new Home(Path.of(args[0]));
    ServiceFiles files = new ServiceFiles(home);
    try (FileChannel service = FileLocks.open(files.serviceLock());
        FileChannel clients = FileLocks.open(files.clientsLock())) {
      if (!becomeTheService(service)) {
        return;
      }
      MetastoreDatabase database = MetastoreDatabase.start(home, Installation.current());
      files.publish(database.address());
      awaitSolitude(clients, files);
      // Arriving clients wait on the lock that is now held, and then start a new service.
      Files.deleteIfExists(files.address());
      database.stop();
    }
    System.exit(0);
  }

  /** A client that looks whether a service runs holds the lock for a moment, so try a while. */
  private static boolean becomeTheService(FileChannel service)
      throws IOException, InterruptedException {
    for (int attempt = 0; attempt < 20; attempt++) {
      if (service.tryLock() != null) {
        return true;
      }
      Thread.sleep(20);
    }
    return false;
  }

  /** Returns, holding the clients' lock, when there has been no client for a while. */
  private static void awaitSolitude(FileChannel clients, ServiceFiles files)
      throws IOException, InterruptedException {
    Instant lastClient = Instant.now();
    while (true) {
      FileLock alone = clients.tryLock();
      if (alone == null) {
        lastClient = Instant.now();
      } else if (Instant.now().isAfter(lastClient.plus(LINGER)) || !Files.exists(files.address())) {
        return;
      } else {
        alone.release();
      }
      Thread.sleep(POLL_INTERVAL.toMillis());
    }
  }
}
