package dev.kiln.dbfs;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.Path;

/** DBFS for Hadoop's second API, {@code FileContext}, which Delta and streaming checkpoints use. */
public final class DbfsFileContext extends DelegateToFileSystem {
  public DbfsFileContext(URI uri, Configuration conf) throws IOException, URISyntaxException {
    super(uri, new DbfsFileSystem(), conf, DbfsPaths.SCHEME, false);
  }

  @Override
  public int getUriDefaultPort() {
    return -1;
  }

  @Override
  public boolean isValidName(String name) {
    return true;
  }

  /** The inherited way deletes the target first, which a crash would leave missing. */
  @Override
  public void renameInternal(Path source, Path target, boolean overwrite) throws IOException {
    DbfsFileSystem dbfs = (DbfsFileSystem) fsImpl;
    Stored from = dbfs.locateForRemoval(source);
    Stored to = dbfs.locateForWriting(target);
    if (overwrite
        && from.localFile().filter(Files::isRegularFile).isPresent()
        && to.localFile().isPresent()) {
      to.replaceWith(from.path());
    } else {
      super.renameInternal(source, target, overwrite);
    }
  }
}
