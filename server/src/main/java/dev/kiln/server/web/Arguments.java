package dev.kiln.server.web;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.kiln.dbfs.DbfsPaths;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** The fields that a DBFS request may have. Clients leave out those that are false or zero. */
@SuppressWarnings("ArrayRecordComponent")
record Arguments(
    @Nullable String path,
    @Nullable String sourcePath,
    @Nullable String destinationPath,
    boolean overwrite,
    boolean recursive,
    long handle,
    long offset,
    @Nullable Long length,
    byte @Nullable [] data,
    byte @Nullable [] contents) {
  static final int MAX_BLOCK_BYTES = 1 << 20;

  /** A whole block in Base64, even from a writer that escapes every slash. */
  private static final int MAX_BODY_BYTES = 3 << 20;

  private static final int MAX_PATH_CHARS = 4096;

  static final JsonMapper JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(
              DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
              DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  /** Reads the JSON body, or the query if there is none. */
  static Arguments of(Context request) throws IOException {
    if (request.req().getContentLengthLong() > MAX_BODY_BYTES) {
      throw ApiError.blockTooLarge();
    }
    byte[] body = request.bodyInputStream().readNBytes(MAX_BODY_BYTES + 1);
    if (body.length > MAX_BODY_BYTES) {
      throw ApiError.blockTooLarge();
    }
    return body.length == 0 ? of(request.queryParamMap()) : parse(body);
  }

  static Arguments of(Map<String, List<String>> fields) throws IOException {
    Map<String, String> firsts = new HashMap<>();
    fields.forEach(
        (name, values) -> values.stream().limit(1).forEach(first -> firsts.put(name, first)));
    return parse(JSON.writeValueAsBytes(firsts));
  }

  private static Arguments parse(byte[] json) throws IOException {
    try {
      return Optional.ofNullable(JSON.readValue(json, Arguments.class))
          .orElseThrow(() -> ApiError.invalid("The request is null."));
    } catch (JacksonException e) {
      String field =
          e instanceof JsonMappingException wrong && !wrong.getPath().isEmpty()
              ? "The field " + wrong.getPath().get(0).getFieldName()
              : "The request";
      throw new ApiError(
          400, "MALFORMED_REQUEST", field + " can't be read: " + e.getOriginalMessage());
    }
  }

  Path file() {
    return inDbfs("path", path);
  }

  static Path inDbfs(String field, @Nullable String typed) {
    String path = requireNonNullElse(typed, "").replaceFirst("^dbfs:", "");
    if (!path.startsWith("/") || path.length() > MAX_PATH_CHARS || path.contains("\0")) {
      throw ApiError.invalid(
          field
              + " must be an absolute DBFS path, such as /tmp/a.csv, of at most 4,096 characters.");
    }
    return DbfsPaths.parse(path);
  }

  static byte[] block(byte @Nullable [] bytes) {
    if (bytes != null && bytes.length > MAX_BLOCK_BYTES) {
      throw ApiError.blockTooLarge();
    }
    return requireNonNullElse(bytes, new byte[0]);
  }
}
