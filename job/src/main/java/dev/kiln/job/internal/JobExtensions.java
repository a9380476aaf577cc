package dev.kiln.job.internal;

import dev.kiln.spark.interop.internal.Scala;
import dev.kiln.spark.sql.internal.RoutineParser;
import dev.kiln.spark.udfs.internal.ScalaUdfs;
import dev.kiln.spark.udfs.internal.StructArguments;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/** The rules that Kiln's UDFs need. Unlike its others, they use nothing but Spark. */
public final class JobExtensions implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectParser((session, parser) -> new RoutineParser(parser));
    extensions.injectResolutionRule(session -> Scala.rule(StructArguments::matchByName));
    extensions.injectOptimizerRule(session -> Scala.rule(ScalaUdfs::dropPlainEncoders));
    return BoxedUnit.UNIT;
  }
}
