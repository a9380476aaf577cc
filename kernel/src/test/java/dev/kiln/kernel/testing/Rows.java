package dev.kiln.kernel.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.ArgumentsProvider;
import org.junit.jupiter.params.provider.ArgumentsSource;
import org.junit.jupiter.params.support.ParameterDeclarations;

/**
 * A table of cases that needs no quoting. Each line is a case, and {@code ⇒} parts its columns. A
 * line that is indented by two blanks continues the one above. Columns that are left out are null.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ArgumentsSource(Rows.Reader.class)
public @interface Rows {
  String value();

  final class Reader implements ArgumentsProvider {
    @Override
    public Stream<Arguments> provideArguments(
        ParameterDeclarations parameters, ExtensionContext test) {
      String table = test.getRequiredTestMethod().getAnnotation(Rows.class).value();
      return Arrays.stream(table.split("\n(?! {2})"))
          .map(row -> row.replace("\n  ", "\n").split(" ⇒ ", -1))
          .map(
              columns ->
                  Arguments.of(
                      (Object[])
                          Arrays.copyOf(
                              columns, Math.max(columns.length, parameters.getAll().size()))));
    }
  }
}
