package dev.kiln.magics.maven;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.kiln.home.Home;
import dev.kiln.kernel.cell.CellFailure;
import eu.maveniverse.maven.mima.context.Context;
import eu.maveniverse.maven.mima.context.ContextOverrides;
import eu.maveniverse.maven.mima.context.Runtimes;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.maven.settings.building.DefaultSettingsBuilderFactory;
import org.apache.maven.settings.building.DefaultSettingsBuildingRequest;
import org.apache.maven.settings.building.SettingsBuildingException;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.collection.DependencyCollectionContext;
import org.eclipse.aether.collection.DependencySelector;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.graph.DependencyFilter;
import org.eclipse.aether.graph.Exclusion;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.repository.WorkspaceReader;
import org.eclipse.aether.repository.WorkspaceRepository;
import org.eclipse.aether.resolution.ArtifactDescriptorRequest;
import org.eclipse.aether.resolution.ArtifactDescriptorResult;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.util.artifact.ArtifactIdUtils;
import org.eclipse.aether.util.artifact.JavaScopes;
import org.eclipse.aether.util.artifact.SubArtifact;
import org.eclipse.aether.util.filter.DependencyFilterUtils;
import org.eclipse.aether.util.graph.selector.AndDependencySelector;
import org.eclipse.aether.util.repository.SimpleArtifactDescriptorPolicy;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Resolves libraries with Maven's own resolver, under the user's Maven settings.
 *
 * @param repositories to try before those of the settings
 * @param excluded dependencies to leave out, each as {@code group:artifact}
 */
record Resolver(boolean offline, List<RemoteRepository> repositories, List<String> excluded) {
  /** Stands for a POM that is a local file. */
  private static final Artifact LOCAL_POM = new DefaultArtifact("notebook:local:pom:1");

  /**
   * What a project leaves to its cluster, in whichever version and scope. Under the names of an
   * older release it would lie beside Kiln's own, and break the executors.
   */
  private static final Pattern OF_SPARK =
      Pattern.compile(
          "org\\.apache\\.spark:spark-(core|sql|catalyst|mllib|graphx|hive|repl|streaming|avro)(_[\\d.]+)"
              + "|org\\.apache\\.hadoop:hadoop-(client.*|common|hdfs.*|auth|mapreduce.*|yarn.*|core|aws|azure)"
              + "|org\\.scala-lang:scala-.*|io\\.delta:delta-(core|spark).*|org\\.apache\\.iceberg:iceberg-spark.*");

  /** Libraries that are yet to be resolved. */
  interface Request {
    Request NONE = wanted -> List.of();

    /**
     * The jars that they need at run time.
     *
     * @param wanted asked of each dependency; those that it refuses aren't downloaded
     */
    List<Artifact> resolve(Predicate<Artifact> wanted);
  }

  private interface Roots {
    CollectRequest in(
        RepositorySystem maven,
        DefaultRepositorySystemSession session,
        List<RemoteRepository> sources)
        throws RepositoryException;
  }

  static RemoteRepository repository(String id, String address) {
    return new RemoteRepository.Builder(id, "default", address).build();
  }

  Request request(List<String> coordinates) {
    if (coordinates.isEmpty()) {
      return Request.NONE;
    }
    List<Exclusion> exclusions = excluded.stream().map(Resolver::exclusionOf).toList();
    List<Dependency> roots =
        coordinates.stream()
            .map(each -> new Dependency(parse(each), JavaScopes.RUNTIME, false, exclusions))
            .toList();
    return wanted ->
        resolve((maven, session, sources) -> new CollectRequest(roots, null, sources), wanted);
  }

  /** A POM's dependencies, as Maven reads them: with its parents, properties and repositories. */
  Request requestFor(Path pom) {
    Roots roots =
        (maven, session, sources) -> {
          session.setWorkspaceReader(new LocalPom(pom.toAbsolutePath().toFile()));
          return dependenciesOf(List.of(LOCAL_POM), maven, session, sources);
        };
    return wanted -> resolve(roots, wanted);
  }

  /** A project's folders of classes, with those of its modules, and their dependencies. */
  Request requestForProject(Path pom, LibraryInstaller installer) {
    return wanted -> {
      List<Project> read = new ArrayList<>();
      Roots roots =
          (maven, session, sources) -> {
            Project project = new Project(pom, new ParentPoms(maven, session, sources));
            read.add(project);
            session.setWorkspaceReader(project);
            session.setDependencySelector(
                new AndDependencySelector(session.getDependencySelector(), new NotOfSpark()));
            return dependenciesOf(project.poms(), maven, session, sources);
          };
      List<Artifact> needed =
          resolve(roots, artifact -> read.get(0).has(artifact) || wanted.test(artifact));
      List<Artifact> all = Stream.concat(read.get(0).classes().stream(), needed.stream()).toList();
      read.get(0)
          .review(all, installer.kernel().output()::warn)
          .forEach(installer.libraries()::addSources);
      return all;
    };
  }

  /**
   * Also fetches the sources of what a request gives, for their Javadoc, where a repository has
   * them.
   */
  Request withSources(Request libraries) {
    return wanted -> {
      List<Artifact> found = libraries.resolve(wanted);
      Roots fetching =
          (maven, session, sources) -> {
            try {
              maven.resolveArtifacts(
                  session,
                  found.stream()
                      .filter(each -> each.getFile().isFile())
                      .map(
                          each ->
                              new ArtifactRequest(
                                  new SubArtifact(each, "sources", "jar"), sources, null))
                      .toList());
            } catch (ArtifactResolutionException e) {
              LoggerFactory.getLogger(Resolver.class).debug("Not every library has its sources", e);
            }
            return new CollectRequest();
          };
      resolve(fetching, any -> false);
      return found;
    };
  }

  private static CollectRequest dependenciesOf(
      List<Artifact> poms,
      RepositorySystem maven,
      DefaultRepositorySystemSession session,
      List<RemoteRepository> sources)
      throws RepositoryException {
    session.setArtifactDescriptorPolicy(new SimpleArtifactDescriptorPolicy(false, false));
    CollectRequest all = new CollectRequest().setRepositories(new ArrayList<>(sources));
    for (Artifact pom : poms) {
      ArtifactDescriptorResult project =
          maven.readArtifactDescriptor(session, new ArtifactDescriptorRequest(pom, sources, null));
      project.getDependencies().stream()
          .filter(each -> !each.getScope().equals(JavaScopes.TEST))
          .forEach(each -> all.addDependency(each.setScope(JavaScopes.RUNTIME).setOptional(false)));
      project.getManagedDependencies().forEach(all::addManagedDependency);
      maven.newResolutionRepositories(session, project.getRepositories()).stream()
          .filter(
              each ->
                  all.getRepositories().stream()
                      .noneMatch(known -> known.getId().equals(each.getId())))
          .forEach(all::addRepository);
    }
    return all;
  }

  private record NotOfSpark() implements DependencySelector {
    @Override
    public boolean selectDependency(Dependency dependency) {
      Artifact artifact = dependency.getArtifact();
      return !OF_SPARK.matcher(artifact.getGroupId() + ":" + artifact.getArtifactId()).matches();
    }

    @Override
    public DependencySelector deriveChildSelector(DependencyCollectionContext context) {
      return this;
    }
  }

  private record LocalPom(File file) implements WorkspaceReader {
    @Override
    public WorkspaceRepository getRepository() {
      return new WorkspaceRepository();
    }

    @Override
    public @Nullable File findArtifact(Artifact artifact) {
      return ArtifactIdUtils.equalsId(artifact, LOCAL_POM) ? file : null;
    }

    @Override
    public List<String> findVersions(Artifact artifact) {
      return List.of();
    }
  }

  /** Reads {@code group:artifact:version}, or Maven's longer forms with a type and a classifier. */
  private static Artifact parse(String coordinates) {
    if (!coordinates.matches("[\\w.-]+(:[\\w.-]+){1,3}:[\\w.+,()\\[\\]-]+")) {
      throw new CellFailure(
          "UsageError",
          coordinates
              + " is neither group:artifact:version nor the path of a .jar file or a pom.xml.");
    }
    return new DefaultArtifact(coordinates);
  }

  private List<Artifact> resolve(Roots roots, Predicate<Artifact> wanted) {
    ContextOverrides.Builder overrides = ContextOverrides.create().withUserSettings(true);
    Home.variable("HOME")
        .map(home -> home.resolve(".m2"))
        .filter(Files::isDirectory)
        .ifPresent(overrides::withMavenUserHomeOverride);
    try (Context maven = Runtimes.INSTANCE.getRuntime().create(overrides.build())) {
      DefaultRepositorySystemSession session =
          new DefaultRepositorySystemSession(maven.repositorySystemSession());
      session.setOffline(offline || isOffline(maven.mavenUserHome().settingsXml()));
      // This applies the settings' mirrors, proxies and credentials to them.
      List<RemoteRepository> sources =
          new ArrayList<>(
              maven.repositorySystem().newResolutionRepositories(session, repositories));
      sources.addAll(maven.remoteRepositories());
      DependencyFilter filter =
          DependencyFilterUtils.andFilter(
              DependencyFilterUtils.classpathFilter(JavaScopes.RUNTIME),
              (node, parents) -> node.getArtifact() != null && wanted.test(node.getArtifact()));
      DependencyRequest request =
          new DependencyRequest(roots.in(maven.repositorySystem(), session, sources), filter);
      return maven
          .repositorySystem()
          .resolveDependencies(session, request)
          .getArtifactResults()
          .stream()
          .map(ArtifactResult::getArtifact)
          .filter(artifact -> artifact.getExtension().equals("jar"))
          .toList();
    } catch (RepositoryException e) {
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
