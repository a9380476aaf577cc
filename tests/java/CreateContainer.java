import com.microsoft.azure.storage.StorageCredentialsAccountAndKey;
import com.microsoft.azure.storage.blob.CloudBlobContainer;
import java.net.URI;

/** Creates the container at a URL, with the key of the account "kiln". */
public class CreateContainer {
  public static void main(String[] args) throws Exception {
    var credentials = new StorageCredentialsAccountAndKey("kiln", args[1]);
    new CloudBlobContainer(URI.create(args[0]), credentials).create();
  }
}
