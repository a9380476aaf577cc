import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.source.Unit;
import dev.kiln.kernel.source.UnitParser;
import dev.kiln.workspace.DefaultImports;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/**
 * Compiles cells into a jar, as an application's author would, and runs each on plain Spark. It takes a JSON list of cells
 * and the masters, and writes to answers.json what each gave on each master: its last value, or null if it failed.
 */
public final class PlainSpark {
  private static final String HELD = "public static SparkSession spark; public static JavaSparkContext sc;";

  private PlainSpark() {}

  public static void main(String[] args) throws Exception {
    ObjectMapper json = new ObjectMapper();
    String[] cells = json.readValue(new File(args[0]), String[].class);
    Path jar = Path.of("programs.jar").toAbsolutePath();
    compile(cells);
    java.util.spi.ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, "cf", jar.toString(), "-C", "classes", ".");
    List<List<String>> answers = new ArrayList<>();
    for (String master : Arrays.copyOfRange(args, 1, args.length)) {
      answers.add(runAll(cells.length, jar, master));
    }
    json.writeValue(new File("answers.json"), answers);
  }

  /** Variables are locals of main where Java allows it, and else static fields. What compiles neither way is left out. */
  private static void compile(String[] cells) throws IOException {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    var files = javac.getStandardFileManager(null, null, null);
    Files.createDirectories(Path.of("classes"));
    for (int i = 0; i < cells.length; i++) {
      List<Unit> units = new UnitParser().parseLeniently(new Cell("", cells[i]).code());
      for (boolean asFields : List.of(false, true)) {
        Path source = Files.writeString(Path.of("Main.java"), sourceOf("p" + i, units, asFields));
        var errors = new DiagnosticCollector<JavaFileObject>();
        if (javac.getTask(null, files, errors, List.of("-proc:none", "-d", "classes"), null, files.getJavaFileObjects(source)).call()) {
          break;
        }
        System.err.println("p" + i + ": " + errors.getDiagnostics().get(0));
      }
    }
  }

  private static String sourceOf(String packageName, List<Unit> units, boolean asFields) {
    StringBuilder imports = new StringBuilder("import java.util.Optional; import java.util.function.Function;\n");
    DefaultImports.ALL.stream().filter(name -> !name.contains("dev.kiln")).forEach(name -> imports.append("import " + name + ";\n"));
    StringBuilder members = new StringBuilder(HELD);
    StringBuilder body = new StringBuilder();
    for (Unit unit : units) {
      String text = unit.code().text();
      if (unit.kind() == Unit.Kind.IMPORT) {
        imports.append(text);
      } else if (unit.isDefinition()) {
        members.append(text.startsWith("static") ? "" : "static ").append(text).append('\n');
      } else if (unit.kind() == Unit.Kind.VARIABLE && asFields) {
        unit.variables().forEach(variable -> {
          members.append("static " + variable.getType() + " " + variable.getName() + ";\n");
          body.append(variable.getInitializer() == null ? "" : variable.getName() + " = " + variable.getInitializer() + ";\n");
        });
      } else {
        body.append(unit.equals(units.get(units.size() - 1)) ? "return " + text + ";" : text).append('\n');
      }
    }
    return "package %s;\n%s public class Main { %s public static Object run() throws Exception { %s } }".formatted(packageName, imports, members, body);
  }

  private static List<String> runAll(int count, Path jar, String master) throws Exception {
    List<String> answers = new ArrayList<>();
    try (var loader = new URLClassLoader(new URL[] {jar.toUri().toURL()})) {
      Thread.currentThread().setContextClassLoader(loader);
      var builder = SparkSession.builder().master(master).config("spark.jars", master.contains("cluster") ? jar.toString() : "");
      try (SparkSession spark = builder.getOrCreate()) {
        for (int i = 0; i < count; i++) {
          answers.add(answerOf("p" + i + ".Main", loader, spark));
        }
      }
    }
    return answers;
  }

  private static String answerOf(String name, ClassLoader loader, SparkSession spark) throws ReflectiveOperationException {
    try {
      Class<?> program = loader.loadClass(name);
      program.getField("spark").set(null, spark);
      program.getField("sc").set(null, JavaSparkContext.fromSparkContext(spark.sparkContext()));
      return String.valueOf(program.getMethod("run").invoke(null));
    } catch (ClassNotFoundException | InvocationTargetException e) {
      return null;
    }
  }
}
