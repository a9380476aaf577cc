package dev.kiln.kernel.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.UUID;
import org.dflib.jjava.jupyter.kernel.KernelConnectionProperties;
import org.dflib.jjava.jupyter.messages.HMACGenerator;
import org.zeromq.ZMQ;

/** A Jupyter connection file: where a kernel listens, and the keys that guard it. */
public final class ConnectionFile {
  private final ObjectNode json;
  private final KernelConnectionProperties properties;

  private ConnectionFile(ObjectNode json) {
    this.json = json;
    this.properties = KernelConnectionProperties.parse(json.toString());
  }

  public static ConnectionFile read(Path file) throws IOException {
    return new ConnectionFile(Channel.JSON.readValue(file.toFile(), ObjectNode.class));
  }

  /** Fresh keys and free loopback ports, for a kernel that this process will start. */
  public static ConnectionFile onFreePorts() throws IOException {
    ZMQ.Curve.KeyPair curve = ZMQ.Curve.generateKeyPair();
    ObjectNode json =
        Channel.JSON
            .createObjectNode()
            .put("transport", "tcp")
            .put("ip", "127.0.0.1")
            .put("signature_scheme", "hmac-sha256")
            .put("key", UUID.randomUUID().toString())
            .put("curve_publickey", curve.publicKey)
            .put("curve_secretkey", curve.secretKey);
    for (String channel : List.of("shell", "control", "iopub", "stdin", "hb")) {
      json.put(channel + "_port", reservePort());
    }
    return new ConnectionFile(json);
  }

  /**
   * A closed connection keeps its port in TIME_WAIT, so the system doesn't hand the port out again,
   * while the kernel can still bind it by number. A port that was merely free could be taken before
   * the kernel has started.
   */
  private static int reservePort() throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket caller = new Socket(listener.getInetAddress(), listener.getLocalPort())) {
      listener.accept().close();
      return caller.getPort();
    }
  }

  public void write(Path file) throws IOException {
    Channel.JSON.writeValue(file.toFile(), json);
  }

  public String address(String channel) {
    if (!properties.getTransport().equals("tcp")) {
      throw new IllegalArgumentException(
          "Kiln's kernel listens on tcp only, not on " + properties.getTransport());
    }
    return "tcp://" + properties.getIp() + ":" + json.path(channel + "_port").asInt();
  }

  HMACGenerator signer() {
    try {
      return properties.createHMACGenerator();
    } catch (GeneralSecurityException e) {
      throw new IllegalArgumentException("Unusable signature scheme in the connection file", e);
    }
  }

  /** Turns on CurveZMQ if the file has keys for it. Must come before binding or connecting. */
  void encrypt(ZMQ.Socket socket, boolean asServer) {
    if (json.hasNonNull("curve_secretkey")) {
      byte[] publicKey = json.path("curve_publickey").asText().getBytes(UTF_8);
      socket.setCurvePublicKey(publicKey);
      socket.setCurveSecretKey(json.path("curve_secretkey").asText().getBytes(UTF_8));
      if (asServer) {
        socket.setCurveServer(true);
      } else {
        socket.setCurveServerKey(publicKey);
      }
    }
  }
}
