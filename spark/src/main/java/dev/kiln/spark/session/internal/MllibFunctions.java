package dev.kiln.spark.session.internal;

import java.util.List;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;

/**
 * Has MLlib register its functions at their first use. Its own extension, which the build takes out
 * of the jar, would cost every kernel half a second of Scala's reflection.
 */
final class MllibFunctions {
  private MllibFunctions() {}

  static void registerLazily() {
    FunctionRegistry registry = FunctionRegistry$.MODULE$.internal();
    for (String name : List.of("vector_to_array", "array_to_vector", "aggregate_metrics")) {
      FunctionIdentifier function = new FunctionIdentifier(name);
      if (!registry.functionExists(function)) {
        registry.createOrReplaceTempFunction(
            name,
            arguments -> {
              replaceByMllibs();
              return registry.lookupFunctionBuilder(function).get().apply(arguments);
            },
            "internal");
      }
    }
  }

  private static void replaceByMllibs() {
    try {
      Class.forName("org.apache.spark.sql.ml.InternalFunctionRegistration$");
    } catch (ClassNotFoundException e) {
      throw new LinkageError("MLlib registers its functions elsewhere now", e);
    }
  }
}
