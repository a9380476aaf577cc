import dev.kiln.workspace.DefaultImports;
import java.nio.charset.StandardCharsets;
import java.util.Scanner;
import jdk.jshell.JShell;

/** Evaluates each line of its input with a cell's imports, and prints the seconds and the value. */
public final class BareJShell {
  private BareJShell() {}

  public static void main(String[] args) {
    try (JShell shell = JShell.builder().executionEngine("local").build()) {
      DefaultImports.ALL.forEach(name -> shell.eval("import " + name + ";"));
      for (Scanner lines = new Scanner(System.in, StandardCharsets.UTF_8); lines.hasNextLine(); ) {
        String source = lines.nextLine();
        long start = System.nanoTime();
        String value = "";
        for (String statement : source.split("(?<=;) ", -1)) {
          value = shell.eval(statement).get(0).value();
        }
        System.out.println((System.nanoTime() - start) / 1e9 + " " + value);
      }
    }
  }
}
