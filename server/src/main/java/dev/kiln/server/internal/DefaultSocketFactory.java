package dev.kiln.server.internal;

import java.lang.reflect.Field;
import javax.net.ServerSocketFactory;

/**
 * Replaces the JVM's default factory of server sockets, which has no setter. Derby takes no other.
 */
public final class DefaultSocketFactory {
  private DefaultSocketFactory() {}

  public static void replaceWith(ServerSocketFactory factory) {
    try {
      Field field = ServerSocketFactory.class.getDeclaredField("theFactory");
      field.setAccessible(true);
      field.set(null, factory);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JDK has no field theFactory in ServerSocketFactory", e);
    }
  }
}
