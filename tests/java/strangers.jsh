// What another user of the machine can try on a kernel's sockets, without their secrets.
import java.net.*;
import org.zeromq.*;
import org.apache.spark.network.TransportContext;
import org.apache.spark.network.server.NoOpRpcHandler;
import org.apache.spark.network.util.*;

int status(int port, String path) throws Exception {
  return ((HttpURLConnection) new URL("http://127.0.0.1:" + port + path).openConnection()).getResponseCode();
}

boolean derbyAnswers(int port) {
  try {
    new org.apache.derby.drda.NetworkServerControl(InetAddress.getByName("127.0.0.1"), port).getRuntimeInfo();
    return true;
  } catch (Exception e) {
    return false;
  }
}

ZMQ.Socket connect(SocketType type, int port) {
  var socket = ZMQ.context(1).socket(type);
  socket.setReceiveTimeOut(1000);
  socket.connect("tcp://127.0.0.1:" + port);
  return socket;
}

boolean heartbeatAnswers(int port) {
  var socket = connect(SocketType.REQ, port);
  socket.setSendTimeOut(1000);
  return socket.send("ping") && socket.recv() != null;
}

ZMQ.Socket subscribe(int port) throws Exception {
  var socket = connect(SocketType.SUB, port);
  socket.subscribe("");
  Thread.sleep(500);
  return socket;
}

String sparkAnswer(int port) throws Exception {
  try (var context = new TransportContext(new TransportConf("rpc", MapConfigProvider.EMPTY), new NoOpRpcHandler());
      var clients = context.createClientFactory()) {
    return "Answered " + clients.createClient("127.0.0.1", port).sendRpcSync(java.nio.ByteBuffer.allocate(8), 20_000);
  } catch (RuntimeException e) {
    return e.getMessage();
  }
}
