package dev.kiln.spark.sheets;

import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/** How large and fine some plainly written values are, and so which type holds them all exactly. */
final class Extent implements Serializable {
  private static final long serialVersionUID = 1L;

  /** As many as a program prints of a double. */
  private static final int DOUBLE_DIGITS = 17;

  private int wholeDigits;
  private int scale;
  private boolean exceedsInt;
  private boolean exceedsLong;
  private boolean exceedsDouble;
  private boolean floating;
  private boolean hasClock;

  void add(Kind kind, String plain) {
    if (kind != Kind.NUMBER) {
      hasClock |= plain.length() > "2024-01-31".length();
      return;
    }
    int start = plain.charAt(0) == '-' || plain.charAt(0) == '+' ? 1 : 0;
    int point = Numbers.endOfDigits(plain, start);
    int whole = point - start;
    int fraction =
        point < plain.length() && plain.charAt(point) == '.'
            ? Numbers.endOfDigits(plain, point + 1) - point - 1
            : 0;
    if (point + (fraction > 0 ? fraction + 1 : 0) < plain.length()) {
      floating = true;
      return;
    }
    wholeDigits = Math.max(wholeDigits, whole);
    scale = Math.max(scale, fraction);
    if (whole > 9 && fraction == 0) {
      int bits = whole < 19 ? 63 : whole == 19 ? new BigInteger(plain).bitLength() : 64;
      exceedsInt |= whole > 10 || Long.parseLong(plain) != (int) Long.parseLong(plain);
      exceedsLong |= bits > 63;
    }
    // Past 15 digits, a double is sure to lose nothing only of a number that came from one.
    exceedsDouble |=
        whole + fraction > 15
            && (whole > 9
                || (whole + fraction > DOUBLE_DIGITS && significantDigits(plain) > DOUBLE_DIGITS));
  }

  void add(Extent other) {
    wholeDigits = Math.max(wholeDigits, other.wholeDigits);
    scale = Math.max(scale, other.scale);
    exceedsInt |= other.exceedsInt;
    exceedsLong |= other.exceedsLong;
    exceedsDouble |= other.exceedsDouble;
    floating |= other.floating;
    hasClock |= other.hasClock;
  }

  /** Text, if no other type will do. */
  DataType type(Kind kind) {
    if (kind != Kind.NUMBER) {
      return kind == Kind.BOOLEAN
          ? DataTypes.BooleanType
          : hasClock ? DataTypes.TimestampType : DataTypes.DateType;
    }
    if (wholeDigits == 0 && scale == 0) {
      return floating ? DataTypes.DoubleType : DataTypes.StringType;
    }
    if (scale == 0 && !floating) {
      return exceedsLong
          ? DataTypes.StringType
          : exceedsInt ? DataTypes.LongType : DataTypes.IntegerType;
    }
    if (!exceedsDouble) {
      return DataTypes.DoubleType;
    }
    return floating || wholeDigits + scale > DecimalType.MAX_PRECISION()
        ? DataTypes.StringType
        : DataTypes.createDecimalType(wholeDigits + scale, scale);
  }

  private static int significantDigits(String plain) {
    return plain.length() > 100
        ? plain.length()
        : new BigDecimal(plain).stripTrailingZeros().precision();
  }
}
