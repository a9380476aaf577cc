package dev.kiln.kernel.naming;

import java.util.regex.Pattern;

/**
 * The names of cell code's classes.
 *
 * <table>
 *   <caption>Examples</caption>
 *   <tr><th>Class<th>For the compiler<th>In the JVM
 *   <tr><td>a type<td>{@code kiln$.Point}<td>{@code Point}
 *   <tr><td>a type whose name is taken<td>{@code kiln$.Point}<td>{@code version$2.Point}
 *   <tr><td>a type that was replaced<td>{@code earlier$.Point}<td>{@code Point}
 *   <tr><td>a cell's variables and statements<td>{@code kiln$.$Cell7}<td>{@code $Cell7}
 *   <tr><td>the methods with one name<td>{@code kiln$.$Method$rate}<td>{@code $Method$rate$8}
 *   <tr><td>a project's class after a rebuild<td>{@code team.Vat}<td>{@code reload$1.team.Vat}
 * </table>
 */
public final class CellNames {
  /** Stands for the unnamed package while compiling, as Java can import nothing from that. */
  public static final String PACKAGE = "kiln$";

  public static final String EARLIER = "earlier$";
  public static final String CELL = "$Cell";
  public static final String METHOD = "$Method$";
  public static final String VERSION = "version$";
  public static final String RELOAD = "reload$";

  /** Begins the name of the method that holds one of a cell's statements. */
  public static final String STEP = "step$";

  private static final Pattern ADDED =
      Pattern.compile(
          "\\b(kiln\\$|earlier\\$|(?:version|reload)\\$\\d+)[./]|\\$Cell\\d+[.$]?|\\$Method\\$[\\w$]+\\.?");
  private static final Pattern QUALIFIER = Pattern.compile("\\b(?:[a-z]\\w*\\.){2,}(?=[A-Z])");

  private CellNames() {}

  /**
   * Whether a class holds a cell's variables and statements, or methods, and so was declared by no
   * one.
   */
  public static boolean isHolder(String className) {
    return className.startsWith(CELL) || className.startsWith(METHOD);
  }

  public static boolean isCellClass(String className) {
    return className.matches("\\$Cell\\d+");
  }

  /** The text with cell code named as its author named it. */
  public static String plain(String text) {
    return ADDED.matcher(text).replaceAll("");
  }

  public static String withoutPackages(String text) {
    return QUALIFIER.matcher(text).replaceAll("");
  }

  /** The package of an internal name, with no slash at its end. */
  public static String packageOf(String internalName) {
    return internalName.substring(0, Math.max(0, internalName.lastIndexOf('/')));
  }
}
