package dev.kiln.magics.maven;

import java.util.ArrayList;
import java.util.List;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.Parent;
import org.apache.maven.model.Repository;
import org.apache.maven.model.building.FileModelSource;
import org.apache.maven.model.building.ModelSource2;
import org.apache.maven.model.resolution.ModelResolver;
import org.apache.maven.model.resolution.UnresolvableModelException;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;

/** Fetches the parents and imported POMs of a project that aren't on its disk. */
record ParentPoms(
    RepositorySystem maven, RepositorySystemSession session, List<RemoteRepository> sources)
    implements ModelResolver {
  ParentPoms {
    sources = new ArrayList<>(sources);
  }

  @Override
  public ModelSource2 resolveModel(String group, String artifact, String version)
      throws UnresolvableModelException {
    try {
      return new FileModelSource(
          maven
              .resolveArtifact(
                  session,
                  new ArtifactRequest(
                      new DefaultArtifact(group, artifact, "pom", version), sources, null))
              .getArtifact()
              .getFile());
    } catch (ArtifactResolutionException e) {
      throw new UnresolvableModelException(e.getMessage(), group, artifact, version, e);
    }
  }

  @Override
  public ModelSource2 resolveModel(Parent parent) throws UnresolvableModelException {
    return resolveModel(parent.getGroupId(), parent.getArtifactId(), parent.getVersion());
  }

  @Override
  public ModelSource2 resolveModel(Dependency imported) throws UnresolvableModelException {
    return resolveModel(imported.getGroupId(), imported.getArtifactId(), imported.getVersion());
  }

  @Override
  public void addRepository(Repository repository) {
    if (sources.stream().noneMatch(known -> known.getId().equals(repository.getId()))) {
      sources.addAll(
          maven.newResolutionRepositories(
              session, List.of(Resolver.repository(repository.getId(), repository.getUrl()))));
    }
  }

  @Override
  public void addRepository(Repository repository, boolean replace) {
    addRepository(repository);
  }

  @Override
  public ModelResolver newCopy() {
    return new ParentPoms(maven, session, sources);
  }
}
