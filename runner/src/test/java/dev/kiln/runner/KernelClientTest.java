package dev.kiln.runner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.protocol.Channel;
import dev.kiln.kernel.protocol.ConnectionFile;
import dev.kiln.kernel.protocol.Publisher;
import dev.kiln.kernel.protocol.Received;
import dev.kiln.kernel.runtime.Threads;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.zeromq.SocketType;
import org.zeromq.ZMQ;

class KernelClientTest {
  @ParameterizedTest
  @ValueSource(strings = {"shell", "control", "iopub"})
  void aStalledConnectionIsReplaced(String stalled) throws Exception {
    ConnectionFile connection = ConnectionFile.onFreePorts();
    int port = URI.create(connection.address(stalled)).getPort();
    ServerSocket silent = new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    try (KernelClient client = new KernelClient(connection);
        Socket unused = silent.accept()) {
      silent.close();
      serve(connection);
      // After 30 seconds JeroMQ would give the connection up by itself.
      Instant deadline = Instant.now().plusSeconds(28);
      BooleanSupplier inTime = () -> Instant.now().isBefore(deadline);
      assertThat(client.awaitKernel(inTime).orElseThrow().path("status").asText()).isEqualTo("ok");

      client.control("interrupt_request", Map.of());
      assertThat(
              Stream.generate(() -> client.nextBroadcast(Duration.ofSeconds(20)).orElseThrow())
                  .anyMatch(
                      sent -> sent.parent().path("msg_type").asText().equals("interrupt_request")))
          .isTrue();
    }
  }

  @Test
  void kernelsThatStartTogetherGetPortsOfTheirOwn() throws Exception {
    List<String> addresses = new ArrayList<>();
    for (int kernel = 0; kernel < 100; kernel++) {
      ConnectionFile connection = ConnectionFile.onFreePorts();
      Stream.of("shell", "control", "iopub", "stdin", "hb")
          .map(connection::address)
          .forEach(addresses::add);
    }
    assertThat(addresses).doesNotHaveDuplicates();
  }

  private static void serve(ConnectionFile connection) {
    ZMQ.Context context = ZMQ.context(1);
    Publisher publisher =
        new Publisher(Channel.listen(context, SocketType.PUB, connection, "iopub"));
    for (String name : List.of("shell", "control")) {
      Channel channel = Channel.listen(context, SocketType.ROUTER, connection, name);
      Runnable answer =
          () -> {
            while (true) {
              Received request = channel.receive(Duration.ofDays(1)).orElseThrow();
              publisher.status(request, "busy");
              channel.reply(request, "kernel_info_reply", Map.of("status", "ok"));
            }
          };
      Threads.daemon(name, answer).start();
    }
  }
}
