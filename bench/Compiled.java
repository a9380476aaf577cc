package bench;

import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/** The benchmark's cell code, as an application would compile it. */
public final class Compiled {
  private Compiled() {}

  public static UserDefinedFunction timesModSeven(long k) {
    return functions.udf((UDF1<Long, Long>) x -> x * k % 7, DataTypes.LongType);
  }

  public static long mix(long n) {
    long h = 0;
    for (long i = 0; i < n; i++) {
      h = h * 31 + (i ^ (i >>> 3));
    }
    return h;
  }
}
