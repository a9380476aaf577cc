package dev.kiln.spark.udfs.internal;

import dev.kiln.spark.interop.internal.Scala;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;

/** The SQL functions of a session. */
public final class RegisteredFunctions {
  private RegisteredFunctions() {}

  /** The names of all SQL functions that need no database, found without the metastore. */
  public static List<String> functionNames(SparkSession session) {
    return Scala.list(session.sessionState().functionRegistry().listFunction()).stream()
        .map(FunctionIdentifier::funcName)
        .toList();
  }

  /** For each function that the user registered, an object that holds its code. */
  public static Map<String, Object> registeredFunctions(SparkSession session) {
    FunctionRegistry registry = session.sessionState().functionRegistry();
    FunctionRegistry builtIn = FunctionRegistry$.MODULE$.builtin();
    Map<String, Object> functions = new TreeMap<>();
    for (FunctionIdentifier name : Scala.list(registry.listFunction())) {
      var builder = registry.lookupFunctionBuilder(name);
      if (!builder.equals(builtIn.lookupFunctionBuilder(name))) {
        functions.put(name.funcName(), builder);
      }
    }
    return functions;
  }
}
