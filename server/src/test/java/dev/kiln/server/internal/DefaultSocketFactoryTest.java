package dev.kiln.server.internal;

import static org.assertj.core.api.Assertions.assertThat;

import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLServerSocketFactory;
import org.junit.jupiter.api.Test;

class DefaultSocketFactoryTest {
  @Test
  void theFactoryInServerSocketFactoryIsTheDefault() {
    ServerSocketFactory original = ServerSocketFactory.getDefault();
    ServerSocketFactory other = SSLServerSocketFactory.getDefault();
    DefaultSocketFactory.replaceWith(other);
    try {
      assertThat(ServerSocketFactory.getDefault()).isSameAs(other);
    } finally {
      DefaultSocketFactory.replaceWith(original);
    }
  }
}
