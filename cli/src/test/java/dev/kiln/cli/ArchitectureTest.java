package dev.kiln.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses KILN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.kiln");

  @Test
  void modulesDependOneWay() {
    var layers = layeredArchitecture().consideringOnlyDependenciesInLayers();
    for (String module :
        List.of("home", "kernel", "dbfs", "spark", "formats", "magics", "server", "cli")) {
      layers = layers.layer(module).definedBy("dev.kiln." + module + "..");
    }
    layers
        .whereLayer("home")
        .mayNotAccessAnyLayer()
        .whereLayer("kernel")
        .mayNotAccessAnyLayer()
        .whereLayer("dbfs")
        .mayOnlyAccessLayers("home")
        .whereLayer("formats")
        .mayOnlyAccessLayers("home")
        .whereLayer("spark")
        .mayOnlyAccessLayers("home", "dbfs")
        .whereLayer("server")
        .mayOnlyAccessLayers("home", "dbfs")
        .whereLayer("magics")
        .mayOnlyAccessLayers("home", "kernel", "dbfs", "spark", "formats")
        .check(KILN);
  }

  @Test
  void sparksInternalsAreUsedOnlyInInternalPackages() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.kiln.spark..internal")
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
  void httpStaysInTheServer() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.kiln.server..")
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
