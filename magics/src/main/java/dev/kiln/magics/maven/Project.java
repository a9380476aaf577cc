package dev.kiln.magics.maven;

import dev.kiln.kernel.cell.CellFailure;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.maven.model.Model;
import org.apache.maven.model.building.DefaultModelBuilderFactory;
import org.apache.maven.model.building.DefaultModelBuildingRequest;
import org.apache.maven.model.building.ModelBuildingException;
import org.apache.maven.model.building.ModelBuildingRequest;
import org.apache.maven.model.resolution.ModelResolver;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.repository.WorkspaceReader;
import org.eclipse.aether.repository.WorkspaceRepository;
import org.jspecify.annotations.Nullable;

/**
 * A Maven project on disk. It stands in for the repositories with its modules and their siblings.
 */
final class Project implements WorkspaceReader {
  private final ModelResolver parents;
  private final List<Model> asked;
  private final List<Model> all = new ArrayList<>();

  Project(Path pom, ModelResolver parents) {
    this.parents = parents;
    asked = withModules(pom.toAbsolutePath().normalize().toFile());
    all.addAll(asked);
    for (Model child = asked.get(0); child.getParent() != null; ) {
      File parent = pomAt(child, child.getParent().getRelativePath());
      if (!parent.isFile()
          || all.stream()
              .anyMatch(known -> known.getPomFile().equals(parent) && !asked.contains(known))) {
        break;
      }
      List<Model> family = withModules(parent);
      all.addAll(family);
      child = family.get(0);
    }
  }

  List<Artifact> poms() {
    return asked.stream().map(model -> artifactOf(model, "pom")).toList();
  }

  List<Artifact> classes() {
    return asked.stream()
        .filter(
            model ->
                !model.getPackaging().equals("pom")
                    && (classesOf(model).exists() || sourcesOf(model).exists()))
        .map(model -> artifactOf(model, "jar").setFile(builtClassesOf(model)))
        .toList();
  }

  boolean has(Artifact artifact) {
    return modelOf(artifact).isPresent();
  }

  /**
   * Warns of the modules among these whose classes are older than their sources, and returns their
   * source folders.
   */
  List<Path> review(List<Artifact> used, Consumer<String> warn) {
    List<Model> modules = used.stream().flatMap(each -> modelOf(each).stream()).distinct().toList();
    modules.stream()
        .filter(model -> newestIn(sourcesOf(model)) > newestIn(classesOf(model)))
        .forEach(
            model ->
                warn.accept(
                    model.getArtifactId()
                        + " has sources that are newer than its classes. Run mvn compile, and then this cell again."));
    return modules.stream().map(model -> sourcesOf(model).toPath()).toList();
  }

  @Override
  public WorkspaceRepository getRepository() {
    return new WorkspaceRepository();
  }

  @Override
  public @Nullable File findArtifact(Artifact artifact) {
    return modelOf(artifact)
        .map(
            model ->
                artifact.getExtension().equals("pom") ? model.getPomFile() : builtClassesOf(model))
        .orElse(null);
  }

  @Override
  public List<String> findVersions(Artifact artifact) {
    return modelOf(artifact).map(Model::getVersion).stream().toList();
  }

  private Optional<Model> modelOf(Artifact artifact) {
    return all.stream()
        .filter(
            model ->
                artifact.getClassifier().isEmpty()
                    && model.getGroupId().equals(artifact.getGroupId())
                    && model.getArtifactId().equals(artifact.getArtifactId())
                    && model.getVersion().equals(artifact.getBaseVersion()))
        .findFirst();
  }

  private List<Model> withModules(File pom) {
    try {
      Model model =
          new DefaultModelBuilderFactory()
              .newInstance()
              .build(
                  new DefaultModelBuildingRequest()
                      .setPomFile(pom)
                      .setModelResolver(parents)
                      .setSystemProperties(System.getProperties())
                      .setValidationLevel(ModelBuildingRequest.VALIDATION_LEVEL_MINIMAL))
              .getEffectiveModel();
      return Stream.concat(
              Stream.of(model),
              model.getModules().stream()
                  .flatMap(module -> withModules(pomAt(model, module)).stream()))
          .toList();
    } catch (ModelBuildingException e) {
      throw new CellFailure("MavenError", String.valueOf(e.getMessage()).strip());
    }
  }

  private static File pomAt(Model from, String relative) {
    Path path = from.getProjectDirectory().toPath().resolve(relative).normalize();
    return (Files.isDirectory(path) && !relative.isEmpty() ? path.resolve("pom.xml") : path)
        .toFile();
  }

  private static Artifact artifactOf(Model model, String extension) {
    return new DefaultArtifact(
        model.getGroupId(), model.getArtifactId(), extension, model.getVersion());
  }

  private static File builtClassesOf(Model model) {
    if (!classesOf(model).isDirectory()) {
      throw new CellFailure(
          "MavenError",
          model.getArtifactId()
              + " has no classes in "
              + classesOf(model)
              + ". Run mvn compile first.");
    }
    return classesOf(model);
  }

  private static File classesOf(Model model) {
    return new File(model.getBuild().getOutputDirectory());
  }

  private static File sourcesOf(Model model) {
    return new File(model.getBuild().getSourceDirectory());
  }

  private static long newestIn(File folder) {
    return folder.isDirectory()
        ? FileUtils.listFiles(folder, null, true).stream()
            .mapToLong(File::lastModified)
            .max()
            .orElse(0)
        : 0;
  }
}
