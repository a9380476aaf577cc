package dev.kiln.dbfs;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;

/**
 * A store for Hadoop's second API, {@code FileContext}, on the process's one connection to it.
 * Delta makes a context for each commit, and Hadoop's own would each open a client that nothing
 * closes.
 */
public class CachedFileContext extends DelegateToFileSystem {
  public CachedFileContext(URI uri, Configuration conf) throws IOException, URISyntaxException {
    this(uri, FileSystem.get(uri, conf), conf);
  }

  CachedFileContext(URI uri, FileSystem cached, Configuration conf)
      throws IOException, URISyntaxException {
    super(uri, new Initialized(cached), conf, uri.getScheme(), false);
  }

  @Override
  public int getUriDefaultPort() {
    return -1;
  }

  /** The superclass initializes what it is given, which would open a second client. */
  private static final class Initialized extends FilterFileSystem {
    Initialized(FileSystem cached) {
      super(cached);
    }

    @Override
    public void initialize(URI uri, Configuration conf) {}

    /** So that a relative path means the same in both APIs. */
    @Override
    protected Path getInitialWorkingDirectory() {
      return fs.getWorkingDirectory();
    }
  }
}
