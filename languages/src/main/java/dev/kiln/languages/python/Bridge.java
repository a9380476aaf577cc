package dev.kiln.languages.python;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kiln.display.json.JsonForms;
import dev.kiln.home.Redactor;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.output.Output;
import dev.kiln.languages.Host;
import dev.kiln.magics.dbutils.DbUtils;
import java.io.IOException;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** What Python calls over Py4J, on any of its threads. */
public final class Bridge {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Python's answer, and the Java exception that ended its cell, if one did. */
  record Reply(String json, @Nullable Throwable cause) {}

  private final Host host;
  private final ProcessOutput printed;
  private final BlockingQueue<String> requests = new LinkedBlockingQueue<>();
  private CompletableFuture<Reply> reply = new CompletableFuture<>();
  private @Nullable SparkSession session;
  private @Nullable Dataset<Row> knownResult;
  private boolean begun;
  private boolean interrupted;

  Bridge(Host host, ProcessOutput printed) {
    this.host = host;
    this.printed = printed;
  }

  synchronized CompletableFuture<Reply> send(SparkSession current, String request) {
    session = current;
    begun = false;
    interrupted = false;
    reply = new CompletableFuture<>();
    requests.add(request);
    return reply;
  }

  /** Whether Python has begun, and so needs a signal. Otherwise it hears as it begins. */
  synchronized boolean interrupt() {
    interrupted = true;
    return begun;
  }

  void close() {
    requests.add("{}");
  }

  /** Waits for a request, in JSON. */
  public String nextRequest() throws InterruptedException {
    return requests.take();
  }

  /** Whether to go ahead with the request. */
  public synchronized boolean begin(String callSite) {
    begun = true;
    SparkSession.setActiveSession(session());
    session().sparkContext().setCallSite(callSite);
    return !interrupted;
  }

  public synchronized void finish(String json, @Nullable Throwable cause) {
    begun = false;
    reply.complete(new Reply(json, cause));
  }

  public synchronized SparkSession session() {
    return requireNonNull(session);
  }

  public String sparkVersion() {
    return session().version();
  }

  public boolean isChild() {
    return host.isChild();
  }

  /** What {@code _sqldf} holds, or null if Python has been given that already. */
  public synchronized @Nullable Dataset<Row> newResult() {
    Dataset<Row> last = host.spark().lastResult();
    boolean isNew = !Objects.equals(last, knownResult);
    knownResult = last;
    return isNew ? last : null;
  }

  public void display(Dataset<?> data, int maxRows) {
    printed.drain();
    host.display().show(data, maxRows);
  }

  /** Hides the value from now on, if the name is a credential's. */
  public void noteSetting(String name, String value) {
    Redactor.PROCESS.addSettings(Map.of(name, value));
  }

  public void displayHtml(String html) {
    printed.drain();
    host.display().showHtml(html);
  }

  /** Shows one of IPython's outputs, and returns its id. Given an id, it replaces that output. */
  public String publish(String forms, @Nullable String id) throws IOException {
    printed.drain();
    MimeBundle bundle = bundleOf(JSON.readTree(forms), host.output());
    if (id == null) {
      return host.output().displayWithId(bundle);
    }
    host.output().update(id, bundle);
    return id;
  }

  public @Nullable String readLine() throws InterruptedException {
    printed.drain();
    return host.output().readLine().orElse(null);
  }

  /** A part of {@code dbutils}, such as {@code fs}, or with no name the whole. */
  public Object utility(String name) throws ReflectiveOperationException {
    printed.drain();
    return name.isEmpty() ? host.dbutils() : DbUtils.class.getField(name).get(host.dbutils());
  }

  /** In JSON, the names of the parameters of each form of a method, for Python's keywords. */
  public String signatures(Object utility, String method) throws IOException {
    return JSON.writeValueAsString(
        Arrays.stream(utility.getClass().getMethods())
            .filter(each -> each.getName().equals(method))
            .map(each -> Arrays.stream(each.getParameters()).map(Parameter::getName).toList())
            .toList());
  }

  /** A list of records, in one call where Py4J would make one for each field. */
  public String records(List<Record> records) throws IOException {
    return JSON.writeValueAsString(
        Map.of(
            "type",
            records.isEmpty() ? "" : records.get(0).getClass().getSimpleName(),
            "values",
            records));
  }

  /** Forms by MIME type, each as text. {@link Output} hides secrets only in the text types. */
  static MimeBundle bundleOf(JsonNode forms, Output output) {
    Map<String, String> byType = new TreeMap<>(Map.of(MimeBundle.TEXT, ""));
    forms
        .properties()
        .forEach(
            form -> {
              String text = form.getValue().asText();
              byType.put(
                  form.getKey(),
                  form.getKey().matches(".*(json|xml|javascript)") ? output.filtered(text) : text);
            });
    return new MimeBundle(byType);
  }

  public void setTaskValue(String key, String json) throws IOException {
    host.dbutils().jobs.taskValues.set(key, JsonForms.MAPPER.readTree(json));
  }

  public String taskValue(String taskKey, String key, String defaultJson, String debugJson)
      throws IOException {
    ObjectMapper json = JsonForms.MAPPER;
    return json.writeValueAsString(
        host.dbutils()
            .jobs
            .taskValues
            .get(
                taskKey,
                key,
                json.readValue(defaultJson, Object.class),
                json.readValue(debugJson, Object.class)));
  }
}
