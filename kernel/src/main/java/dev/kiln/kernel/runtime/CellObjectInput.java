package dev.kiln.kernel.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidClassException;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.util.Arrays;
import java.util.List;

/**
 * Reads serialized objects as instances of the notebook's current types, whichever kernel or
 * definition wrote them. Cell code gets it for its superclass.
 */
public final class CellObjectInput extends ObjectInputStream {
  private final StoredNames names;
  private final ClassLoader loader;

  public CellObjectInput(InputStream in) throws IOException {
    this(in, StoredNames.ofCaller(), ClassesByName.loaderOfCaller());
  }

  public CellObjectInput(InputStream in, StoredNames names, ClassLoader loader) throws IOException {
    super(in);
    this.loader = loader;
    this.names = names;
  }

  @Override
  protected Class<?> resolveClass(ObjectStreamClass stored)
      throws IOException, ClassNotFoundException {
    try {
      return Class.forName(names.currentNameOf(stored.getName()), false, loader);
    } catch (ClassNotFoundException e) {
      return super.resolveClass(stored);
    }
  }

  /**
   * The JDK accepts a class from another package, but not one with another simple name, as those of
   * 0.1.0 have.
   */
  @Override
  protected ObjectStreamClass readClassDescriptor() throws IOException, ClassNotFoundException {
    ObjectStreamClass stored = super.readClassDescriptor();
    boolean isArray = stored.getName().startsWith("[");
    if (names.currentNameOf(stored.getName()).equals(stored.getName())
        || !(isArray || StoredNames.isOfFirstRelease(stored.getName()))) {
      return stored;
    }
    ObjectStreamClass current = ObjectStreamClass.lookupAny(resolveClass(stored));
    if (!layoutOf(stored).equals(layoutOf(current))) {
      throw new InvalidClassException(
          current.getName(),
          "it was saved with the fields "
              + layoutOf(stored)
              + ". Declare it with those to read it.");
    }
    return current;
  }

  private static List<String> layoutOf(ObjectStreamClass type) {
    return Arrays.stream(type.getFields())
        .map(
            field ->
                field.isPrimitive() ? field.getType() + " " + field.getName() : field.getName())
        .toList();
  }
}
