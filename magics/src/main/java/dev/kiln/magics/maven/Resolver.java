package dev.kiln.magics.maven;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.kiln.home.Home;
import dev.kiln.kernel.cell.CellFailure;
import eu.maveniverse.maven.mima.context.Context;
import eu.maveniverse.maven.mima.context.ContextOverrides;
import eu.maveniverse.maven.mima.context.Runtimes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.maven.settings.building.DefaultSettingsBuilderFactory;
import org.apache.maven.settings.building.DefaultSettingsBuildingRequest;
import org.apache.maven.settings.building.SettingsBuildingException;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.graph.DependencyFilter;
import org.eclipse.aether.graph.Exclusion;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.resolution.DependencyResolutionException;
import org.eclipse.aether.util.artifact.JavaScopes;
import org.eclipse.aether.util.filter.DependencyFilterUtils;

/**
 * Resolves libraries with Maven's own resolver, under the user's Maven settings.
 *
 * @param repositories addresses to try before those of the settings
 * @param excluded dependencies to leave out, each as {@code group:artifact}
 */
record Resolver(boolean offline, List<String> repositories, List<String> excluded) {

  /** Reads {@code group:artifact:version}, or Maven's longer forms with a type and a classifier. */
  private static Artifact parse(String coordinates) {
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
  List<Artifact> resolve(List<String> coordinates, Predicate<Artifact> wanted) {
    ContextOverrides.Builder overrides = ContextOverrides.create().withUserSettings(true);
    Home.variable("HOME")
        .map(home -> home.resolve(".m2"))
        .filter(Files::isDirectory)
        .ifPresent(overrides::withMavenUserHomeOverride);
    try (Context maven = Runtimes.INSTANCE.getRuntime().create(overrides.build())) {
      DefaultRepositorySystemSession session =
          new DefaultRepositorySystemSession(maven.repositorySystemSession());
      session.setOffline(offline || isOffline(maven.mavenUserHome().settingsXml()));
      List<Exclusion> exclusions = excluded.stream().map(Resolver::exclusionOf).toList();
      List<Dependency> roots =
          coordinates.stream()
              .map(each -> new Dependency(parse(each), JavaScopes.RUNTIME, false, exclusions))
              .toList();
      // This applies the settings' mirrors, proxies and credentials to them.
      List<RemoteRepository> sources =
          new ArrayList<>(
              maven
                  .repositorySystem()
                  .newResolutionRepositories(
                      session,
                      repositories.stream()
                          .map(
                              address ->
                                  new RemoteRepository.Builder(
                                          "repo-" + (repositories.indexOf(address) + 1),
                                          "default",
                                          address)
                                      .build())
                          .toList()));
      sources.addAll(maven.remoteRepositories());
      DependencyFilter filter =
          DependencyFilterUtils.andFilter(
              DependencyFilterUtils.classpathFilter(JavaScopes.RUNTIME),
              (node, parents) -> node.getArtifact() != null && wanted.test(node.getArtifact()));
      DependencyRequest request =
          new DependencyRequest(new CollectRequest(roots, null, sources), filter);
      return maven
          .repositorySystem()
          .resolveDependencies(session, request)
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

  /** MIMA applies the rest of the settings, but not this one. */
  private static boolean isOffline(Path settings) {

    var request =
        new DefaultSettingsBuildingRequest()
            .setUserSettingsFile(settings.toFile())
            .setSystemProperties(System.getProperties());
    try {
      return new DefaultSettingsBuilderFactory()
          .newInstance()
          .build(request)
          .getEffectiveSettings()
          .isOffline();
    } catch (SettingsBuildingException e) {
      throw new CellFailure(
          "MavenError", requireNonNullElse(e.getMessage(), settings + " can't be read."));
    }
  }

  private static Exclusion exclusionOf(String coordinates) {
    String[] parts = coordinates.split(":", -1);
    if (parts.length != 2) {
      throw new CellFailure(
          "UsageError", "spark.jars.excludes takes group:artifact, not " + coordinates);
    }
    return new Exclusion(parts[0], parts[1], "*", "*");
  }
}
