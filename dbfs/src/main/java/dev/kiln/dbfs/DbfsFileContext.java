package dev.kiln.dbfs;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** DBFS for Hadoop's second API, {@code FileContext}, which Delta and streaming checkpoints use. */
public final class DbfsFileContext extends CachedFileContext {
  private final DbfsFileSystem dbfs;

  public DbfsFileContext(URI uri, Configuration conf) throws IOException, URISyntaxException {
    this(uri, (DbfsFileSystem) FileSystem.get(uri, conf), conf);
  }

  private DbfsFileContext(URI uri, DbfsFileSystem dbfs, Configuration conf)
      throws IOException, URISyntaxException {
    super(uri, dbfs, conf);
    this.dbfs = dbfs;
  }

  @Override
  public boolean isValidName(String name) {
    return true;
  }

  /**
   * The inherited way looks for the target and deletes it, before it renames. Here it is one step.
   */
  @Override
  public void renameInternal(Path source, Path target, boolean overwrite) throws IOException {

    StoreLocation from = dbfs.locateForRemoval(source);
    StoreLocation to = dbfs.locateForWriting(target);
    if (from.localFile().filter(Files::isRegularFile).isEmpty() || to.localFile().isEmpty()) {
      super.renameInternal(source, target, overwrite);
    } else if (overwrite) {
      to.replaceWith(from.path());
    } else {
      to.createFrom(from.path());
      dbfs.delete(source, false);
    }
  }
}
