package dev.kiln.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.conditions.ArchConditions.be;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Objects.requireNonNullElse;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.output.Output;
import dev.kiln.magics.dbutils.DbUtils;
import dev.kiln.magics.dbutils.Widgets;
import dev.kiln.spark.session.JobGroup;
import dev.kiln.spark.session.NotebookSession;
import dev.kiln.workspace.NotebookContext;
import dev.kiln.workspace.Prelude;
import dev.kiln.workspace.Workspace;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final JavaClasses KILN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.kiln");

  @ParameterizedTest
  @CsvSource({
    "home,",
    "kernel,",
    "dbfs, home",
    "formats, home",
    "server, home dbfs",
    "spark, home kernel dbfs",
    "display, home kernel dbfs spark",
    "magics, home kernel dbfs spark formats display",
    "languages, home kernel spark display magics",
    "workspace, home kernel dbfs spark display magics languages",
    "runner, home kernel formats display workspace",
    "job, home kernel dbfs spark display magics workspace",
    "packaging, home kernel formats spark magics workspace runner job",
    "jupyter, home runner",
    "workshop, home formats spark server jupyter"
  })
  void aModuleUsesOnlyThoseBelowIt(String module, String allowed) {
    String[] packages =
        (module + " " + requireNonNullElse(allowed, ""))
            .strip()
            .replaceAll("\\w+", "dev.kiln.$0..")
            .split(" ", -1);
    noClasses()
        .that()
        .resideInAPackage(packages[0])
        .should()
        .dependOnClassesThat(resideInAPackage("dev.kiln..").and(resideOutsideOfPackages(packages)))
        .check(KILN);
  }

  @Test
  void noPackagesImportEachOther() {
    slices().matching("dev.kiln.(**)").should().beFreeOfCycles().check(KILN);
  }

  @Test
  void commandLinesAreParsedOnlyInTheCli() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.kiln.cli")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("picocli..")
        .check(KILN);
  }

  /** The prelude's fields are for the compiler. That only a job sets them is part of the rule. */
  @Test
  void noStaticFieldHoldsWhatBelongsToANotebook() {
    List<Class<?>> ofNotebook =
        List.of(
            NotebookContext.class,
            Workspace.class,
            Kernel.class,
            Output.class,
            CellClassLoader.class,
            DbUtils.class,
            Widgets.class,
            NotebookSession.class,
            JobGroup.class,
            SparkSession.class,
            Dataset.class);
    noFields()
        .that()
        .areStatic()
        .and()
        .areNotDeclaredIn(Prelude.class)
        .should(
            be(
                describe(
                    "of a notebook's type",
                    (JavaField field) ->
                        field.getAllInvolvedRawTypes().stream()
                            .anyMatch(type -> ofNotebook.stream().anyMatch(type::isAssignableTo)))))
        .check(KILN);
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.kiln.job")
        .should()
        .accessFieldWhere(
            describe(
                "it is the prelude's",
                access -> access.getTargetOwner().isEquivalentTo(Prelude.class)))
        .check(KILN);
  }

  @Test
  void sparksInternalsAreUsedOnlyInInternalPackages() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.kiln..internal")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.spark..internal..",
            "org.apache.spark.sql.catalyst..",
            "org.apache.spark.sql.execution..",
            "org.apache.spark.sql.classic..",
            "org.apache.spark.sql.delta..")
        .check(KILN);
  }

  @Test
  void httpStaysInTheServerAndTheBoard() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.kiln.server..", "dev.kiln.workshop.board")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.javalin..")
        .check(KILN);
  }

  @Test
  void theProtocolLibraryStaysAtTheEdge() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.kiln.kernel.protocol")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.dflib..")
        .check(KILN);
  }
}
