package dev.kiln.kernel.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.gson.TypeAdapter;
import com.google.gson.annotations.JsonAdapter;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.dflib.jjava.jupyter.channels.JupyterSocket;
import org.dflib.jjava.jupyter.kernel.KernelConnectionProperties;
import org.dflib.jjava.jupyter.messages.Header;
import org.dflib.jjava.jupyter.messages.KernelTimestamp;
import org.dflib.jjava.jupyter.messages.Message;
import org.dflib.jjava.jupyter.messages.MessageType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.zeromq.SocketType;
import org.zeromq.ZMQ;

/**
 * One Jupyter socket, at the kernel's end or a client's. One thread owns it, and must never be
 * interrupted: JeroMQ would tear a message.
 *
 * <p>The library frames and signs what is sent. Reading is done here, because the library's reader
 * compares signatures in variable time and takes an absent boolean for false.
 */
public final class Channel extends JupyterSocket {
  static final ObjectMapper JSON = new ObjectMapper();

  private static final Logger LOG = LoggerFactory.getLogger(Channel.class);
  private static final byte[] DELIMITER = "<IDS|MSG>".getBytes(UTF_8);
  private static final String SESSION = UUID.randomUUID().toString();
  private static final int REMEMBERED_SIGNATURES = 10_000;

  static {
    JSON.getFactory()
        .setStreamReadConstraints(
            StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build());
  }

  private final Set<String> seenSignatures = new LinkedHashSet<>();

  private Channel(ZMQ.Context context, SocketType type, ConnectionFile connection) {
    super(context, type, connection.signer(), LOG);
    // With a high-water mark, a slow reader would lose messages, the final "idle" among them.
    setSndHWM(0);
    setRcvHWM(0);
  }

  public static Channel listen(
      ZMQ.Context context, SocketType type, ConnectionFile connection, String name) {
    Channel channel = new Channel(context, type, connection);
    connection.encrypt(channel, true);
    try {
      channel.bind(connection.address(name));
    } catch (org.zeromq.ZMQException e) {
      throw new IllegalStateException(
          connection.address(name)
              + " can't be opened: "
              + ZMQ.Error.findByCode(e.getErrorCode()).getMessage());
    }
    return channel;
  }

  /** A client's end of the channel named {@code shell}, {@code control} or {@code iopub}. */
  public static Channel connect(ZMQ.Context context, ConnectionFile connection, String name) {
    boolean subscribes = name.equals("iopub");
    Channel channel =
        new Channel(context, subscribes ? SocketType.SUB : SocketType.DEALER, connection);
    connection.encrypt(channel, false);
    channel.setLinger(0);
    if (subscribes) {
      channel.subscribe(ZMQ.SUBSCRIPTION_ALL);
    }
    channel.connect(connection.address(name));
    return channel;
  }

  @Override
  public void bind(KernelConnectionProperties properties) {
    throw new UnsupportedOperationException("Channel.listen binds");
  }

  /** The next message, or empty if none comes in time. Forged and malformed ones are dropped. */
  public Optional<Received> receive(Duration timeout) {
    setReceiveTimeOut((int) Math.min(timeout.toMillis(), Integer.MAX_VALUE));
    byte[] first = recv();
    if (first == null) {
      return Optional.empty();
    }
    List<byte[]> frames = new ArrayList<>(List.of(first));
    while (hasReceiveMore()) {
      frames.add(recv());
    }
    try {
      return Optional.of(decode(frames));
    } catch (IOException e) {
      LOG.warn("Dropped a message: {}", e.getMessage());
      return Optional.empty();
    }
  }

  /** Sends a message that answers nothing, and returns its id. */
  public String request(String type, Map<String, ?> content) {
    return post(List.of(), null, type, content);
  }

  public String reply(Received request, String type, Map<String, ?> content) {
    return post(request.route(), request, type, content);
  }

  String post(List<byte[]> route, @Nullable Received parent, String type, Map<String, ?> content) {
    String id = UUID.randomUUID().toString();
    String now = Instant.now().truncatedTo(ChronoUnit.MICROS).toString();
    Header<Object> header = header(id, "kernel", SESSION, now, type, Header.PROTOCOL_VERISON);
    Header<Object> parentHeader = parent == null ? null : header(parent.header());
    sendMessage(
        new Message<>(
            route, header, parentHeader, null, new Json(JSON.valueToTree(content)), null));
    return id;
  }

  private Received decode(List<byte[]> frames) throws IOException {
    int at = 0;
    while (at < frames.size() && !Arrays.equals(frames.get(at), DELIMITER)) {
      at++;
    }
    if (frames.size() < at + 6) {
      throw new IOException("frames are missing");
    }
    byte[][] parts = frames.subList(at + 2, at + 6).toArray(byte[][]::new);
    String signature = hmacGenerator.calculateSignature(parts);
    if (!signature.isEmpty()) {
      if (!MessageDigest.isEqual(signature.getBytes(UTF_8), frames.get(at + 1))) {
        throw new IOException("its signature is wrong");
      }
      if (!seenSignatures.add(signature)) {
        throw new IOException("it was received before");
      }
      if (seenSignatures.size() > REMEMBERED_SIGNATURES) {
        seenSignatures.remove(seenSignatures.iterator().next());
      }
    }
    return new Received(
        List.copyOf(frames.subList(0, at)),
        JSON.readTree(parts[0]),
        JSON.readTree(parts[1]),
        JSON.readTree(parts[2]),
        JSON.readTree(parts[3]));
  }

  private static Header<Object> header(JsonNode json) {
    Function<String, String> field = name -> json.path(name).asText();
    return header(
        field.apply("msg_id"),
        field.apply("username"),
        field.apply("session"),
        field.apply("date"),
        field.apply("msg_type"),
        field.apply("version"));
  }

  @SuppressWarnings("unchecked")
  private static Header<Object> header(
      String id, String user, String session, String date, String type, String version) {
    MessageType<Object> messageType = (MessageType<Object>) MessageType.getType(type);
    return new Header<>(id, user, session, new KernelTimestamp(date), messageType, version);
  }

  /** Passes finished JSON through the library's Gson, which would drop null members. */
  @JsonAdapter(JsonPassThrough.class)
  private record Json(JsonNode node) {}

  private static final class JsonPassThrough extends TypeAdapter<Json> {
    @Override
    public void write(JsonWriter out, Json json) throws IOException {
      out.jsonValue(json.node().toString());
    }

    @Override
    public Json read(JsonReader in) {
      throw new UnsupportedOperationException("Channel.decode reads");
    }
  }
}
