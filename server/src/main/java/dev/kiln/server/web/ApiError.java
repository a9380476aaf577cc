package dev.kiln.server.web;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A refusal, with the code and status that Databricks' clients tell it by. */
final class ApiError extends RuntimeException {
  private static final long serialVersionUID = 1L;

  final int status;
  final String code;

  ApiError(int status, String code, @Nullable String message) {
    super(message);
    this.status = status;
    this.code = code;
  }

  static ApiError invalid(@Nullable String message) {
    return new ApiError(400, "INVALID_PARAMETER_VALUE", message);
  }

  static ApiError missing(@Nullable String message) {
    return new ApiError(404, "RESOURCE_DOES_NOT_EXIST", message);
  }

  /** Not 409: the Databricks CLI skips a file by this status. */
  static ApiError exists(@Nullable String message) {
    return new ApiError(400, "RESOURCE_ALREADY_EXISTS", message);
  }

  static ApiError blockTooLarge() {
    return new ApiError(
        400,
        "MAX_BLOCK_SIZE_EXCEEDED",
        "One request can hold 1 MB of data. Send more by create, add-block and close.");
  }

  static ApiError of(Exception failure) {
    String message = failure.getMessage();
    if (failure instanceof ApiError own) {
      return own;
    } else if (failure instanceof FileNotFoundException) {
      return missing(message);
    } else if (failure instanceof org.apache.hadoop.fs.FileAlreadyExistsException) {
      return exists(message);
    } else if (failure instanceof AccessDeniedException) {
      return new ApiError(403, "PERMISSION_DENIED", message);
    } else if (failure instanceof IllegalArgumentException) {
      return invalid(message);
    } else if (failure instanceof IOException) {
      return new ApiError(400, "IO_ERROR", message);
    }
    LoggerFactory.getLogger(ApiError.class).error("Fault while serving a request", failure);
    return new ApiError(500, "INTERNAL_ERROR", failure.toString());
  }
}
