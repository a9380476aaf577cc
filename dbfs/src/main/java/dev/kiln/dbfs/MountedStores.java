package dev.kiln.dbfs;

import static java.util.Objects.requireNonNull;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** Connections to mounted object stores, each with its own mount's settings and no other's. */
final class MountedStores {
  private static final String PROVIDER = "fs.s3a.aws.credentials.provider";
  private static final String S3A = "org.apache.hadoop.fs.s3a.";

  /** For the check at {@code mount}, which should fail in seconds rather than retry for minutes. */
  private static final Map<String, String> IMPATIENT =
      Map.of(
          "fs.s3a.attempts.maximum", "0",
          "fs.s3a.retry.limit", "0",
          "fs.s3a.connection.establish.timeout", "15s",
          "fs.s3a.connection.timeout", "15s",
          "fs.azure.io.retry.max.retries", "0",
          "fs.azure.storage.timeout", "15",
          "fs.azure.oauth.token.fetch.retry.max.retries", "0");

  private static final Duration PROBE_DEADLINE = Duration.ofSeconds(20);

  private final Configuration base;
  private final Map<Mount, FileSystem> open = new LinkedHashMap<>();

  MountedStores(Configuration base) {
    this.base = base;
  }

  synchronized FileSystem of(Mount mount) throws IOException {
    FileSystem store = open.get(mount);
    if (store == null) {
      closeEarlierAt(mount.mountPoint());
      store = FileSystem.newInstance(mount.resolve("").toUri(), settings(mount));
      open.put(mount, store);
    }
    return store;
  }

  /** A mount whose keys are renewed every hour must not leave a client behind each time. */
  private void closeEarlierAt(String mountPoint) throws IOException {
    List<Mount> earlier =
        open.keySet().stream().filter(mount -> mount.mountPoint().equals(mountPoint)).toList();
    // The latest stays, for the reads and writes that began before the change.
    for (Mount mount : earlier.subList(0, Math.max(0, earlier.size() - 1))) {
      requireNonNull(open.remove(mount)).close();
    }
  }

  synchronized void closeAll() throws IOException {
    for (FileSystem store : open.values()) {
      store.close();
    }
    open.clear();
  }

  /** Fails, with the cause, unless the store can be reached and listed with the mount's keys. */
  void probe(Mount mount) throws IOException {
    Configuration conf = settings(mount);
    IMPATIENT.forEach(conf::set);
    FutureTask<Boolean> probe = new FutureTask<>(() -> list(mount, conf));
    Thread thread = new Thread(probe, "kiln-mount-probe");
    thread.setDaemon(true);
    thread.start();
    try {
      probe.get(PROBE_DEADLINE.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw new IOException("Could not mount " + mount + ".", e.getCause());
    } catch (TimeoutException e) {
      throw new IOException(
          "Could not mount " + mount + ": the store gave no answer in 20 seconds.");
    } catch (InterruptedException e) {
      throw new InterruptedIOException("Interrupted while mounting " + mount);
    } finally {
      probe.cancel(true);
    }
  }

  private static boolean list(Mount mount, Configuration conf) throws IOException {
    var root = mount.resolve("");
    try (FileSystem store = FileSystem.newInstance(root.toUri(), conf)) {
      try {
        return store.listStatusIterator(root).hasNext();
      } catch (FileNotFoundException e) {
        // The folder needn't exist yet, but its container must. S3 says so of a bucket itself.
        return mount.source().startsWith("s3a:")
            || store.listStatusIterator(new org.apache.hadoop.fs.Path("/")).hasNext();
      }
    }
  }

  private Configuration settings(Mount mount) {
    Configuration conf = new Configuration(base);
    mount.configs().forEach(conf::set);
    if (mount.source().startsWith("s3a:")) {
      nameS3Credentials(mount, conf);
      encryptS3(mount.encryptionType(), conf);
      if (mount.configs().containsKey("fs.s3a.endpoint")
          && !mount.configs().containsKey("fs.s3a.path.style.access")) {
        conf.setBoolean("fs.s3a.path.style.access", true);
      }
    }
    return conf;
  }

  /** S3A's default is a chain of sources that ends at the cloud's metadata address. */
  private static void nameS3Credentials(Mount mount, Configuration conf) {
    Map<String, String> given = mount.configs();
    String provider = given.get(PROVIDER);
    if (provider == null && given.containsKey("fs.s3a.access.key")) {
      provider =
          S3A
              + (given.containsKey("fs.s3a.session.token")
                  ? "TemporaryAWSCredentialsProvider"
                  : "SimpleAWSCredentialsProvider");
    }
    if (provider == null) {
      throw new IllegalArgumentException(
          "No credentials are named for "
              + mount.source()
              + ". Give fs.s3a.access.key and fs.s3a.secret.key in extraConfigs, or set "
              + PROVIDER
              + " there: "
              + S3A
              + "auth.IAMInstanceCredentialsProvider is the instance role.");
    }
    conf.set(PROVIDER, provider);
    if ("AssumeRole".equals(given.get("fs.s3a.credentialsType"))) {
      String role = given.get("fs.s3a.stsAssumeRole.arn");
      if (role == null) {
        throw new IllegalArgumentException(
            "AssumeRole needs fs.s3a.stsAssumeRole.arn in extraConfigs.");
      }
      conf.set("fs.s3a.assumed.role.arn", role);
      conf.set("fs.s3a.assumed.role.credentials.provider", provider);
      conf.set(PROVIDER, S3A + "auth.AssumedRoleCredentialProvider");
    }
    // Settings for one bucket, in a site file, would win over the mount's own.
    String bucket = "fs.s3a.bucket." + mount.resolve("").toUri().getHost() + ".";
    conf.getPropsWithPrefix(bucket).keySet().stream()
        .map(key -> bucket + key)
        .filter(key -> !given.containsKey(key))
        .forEach(conf::unset);
  }

  private static void encryptS3(String type, Configuration conf) {
    if (type.equals("sse-s3")) {
      conf.set("fs.s3a.encryption.algorithm", "AES256");
    } else if (type.equals("sse-kms") || type.startsWith("sse-kms:")) {
      conf.set("fs.s3a.encryption.algorithm", "SSE-KMS");
      conf.set("fs.s3a.encryption.key", type.replaceFirst("sse-kms:?", ""));
    } else if (!type.isEmpty()) {
      throw new IllegalArgumentException(
          "The encryption type is sse-s3, sse-kms or sse-kms:KEY, not " + type);
    }
  }
}
