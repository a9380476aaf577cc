package dev.kiln.magics.maven;

import static java.util.stream.Collectors.joining;

import dev.kiln.home.Home;
import dev.kiln.kernel.cell.CellFailure;
import eu.maveniverse.maven.mima.context.Context;
import eu.maveniverse.maven.mima.context.ContextOverrides;
import eu.maveniverse.maven.mima.context.Runtimes;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.graph.DependencyFilter;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.resolution.DependencyResolutionException;
import org.eclipse.aether.util.artifact.JavaScopes;
import org.eclipse.aether.util.filter.DependencyFilterUtils;

/** Resolves libraries with Maven's own resolver, under the user's Maven settings. */
final class Resolver {
  private Resolver() {}

  /** Reads {@code group:artifact:version}, or Maven's longer forms with a type and a classifier. */
  static Artifact parse(String coordinates) {
    if (!coordinates.matches("[\\w.-]+(:[\\w.-]+){1,3}:[\\w.+,()\\[\\]-]+")) {
      throw new CellFailure(
          "UsageError",
          coordinates + " is neither group:artifact:version nor the path of a .jar file.");
    }
    return new DefaultArtifact(coordinates);
  }

  /**
   * The jars that the libraries need at run time.
   *
   * @param wanted asked of each dependency; those that it refuses aren't downloaded
   */
  static List<Artifact> resolve(
      List<Artifact> libraries, boolean offline, Predicate<Artifact> wanted) {
    ContextOverrides.Builder overrides =
        ContextOverrides.create().withUserSettings(true).offline(offline);
    Home.variable("HOME")
        .map(home -> home.resolve(".m2"))
        .filter(Files::isDirectory)
        .ifPresent(overrides::withMavenUserHomeOverride);
    try (Context maven = Runtimes.INSTANCE.getRuntime().create(overrides.build())) {
      List<Dependency> roots =
          libraries.stream().map(library -> new Dependency(library, JavaScopes.RUNTIME)).toList();
      DependencyFilter filter =
          DependencyFilterUtils.andFilter(
              DependencyFilterUtils.classpathFilter(JavaScopes.RUNTIME),
              (node, parents) -> node.getArtifact() != null && wanted.test(node.getArtifact()));
      DependencyRequest request =
          new DependencyRequest(
              new CollectRequest(roots, null, maven.remoteRepositories()), filter);
      return maven
          .repositorySystem()
          .resolveDependencies(maven.repositorySystemSession(), request)
          .getArtifactResults()
          .stream()
          .map(ArtifactResult::getArtifact)
          .filter(artifact -> artifact.getExtension().equals("jar"))
          .toList();
    } catch (DependencyResolutionException e) {
      throw new CellFailure(
          "MavenError",
          org.apache.commons.lang3.exception.ExceptionUtils.getThrowableList(e).stream()
              .map(Throwable::getMessage)
              .filter(Objects::nonNull)
              .distinct()
              .limit(3)
              .collect(joining("\n")));
    }
  }
}
