package dev.kiln.magics.maven;

import static java.util.Objects.requireNonNullElse;

import dev.kiln.kernel.cell.CellFailure;
import java.io.EOFException;
import java.io.IOException;
import java.io.StringReader;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.codehaus.plexus.util.xml.Xpp3DomBuilder;
import org.codehaus.plexus.util.xml.pull.XmlPullParserException;

/** Makes a whole POM of the elements that a cell has. */
final class PomFragment {
  private static final Map<String, String> LISTS =
      Map.of("dependency", "dependencies", "repository", "repositories");
  private static final Map<String, String> REQUIRED =
      Map.of("modelVersion", "4.0.0", "groupId", "notebook", "artifactId", "cell", "version", "1");
  private static final Set<String> SECTIONS =
      Set.of(
          "dependencies",
          "repositories",
          "properties",
          "dependencyManagement",
          "parent",
          "packaging",
          "name",
          "description");

  private PomFragment() {}

  static String complete(String xml) throws IOException {
    Xpp3Dom given;
    try {
      given =
          Xpp3DomBuilder.build(
              new StringReader(
                  "<project>" + xml.replaceFirst("^<\\?xml.*?\\?>", "") + "</project>"));
    } catch (XmlPullParserException | EOFException e) {
      throw new CellFailure("MavenError", "The cell is not well-formed XML: " + e.getMessage());
    }
    if (given.getChild("project") != null) {
      return given.getChild("project").toString();
    }
    Xpp3Dom project = new Xpp3Dom("project");
    for (Xpp3Dom element : given.getChildren()) {
      String name = element.getName();
      if (LISTS.containsKey(name)) {
        sectionOf(project, LISTS.get(name)).addChild(element);
      } else if (SECTIONS.contains(name) || REQUIRED.containsKey(name)) {
        Arrays.stream(element.getChildren()).forEach(sectionOf(project, name)::addChild);
        sectionOf(project, name).setValue(element.getValue());
      } else {
        throw new CellFailure(
            "MavenError",
            "<"
                + name
                + "> has no effect here. The cell takes <dependency>, <repository> and <properties>, or a whole <project>.");
      }
    }
    REQUIRED.forEach(
        (name, value) ->
            sectionOf(project, name)
                .setValue(requireNonNullElse(sectionOf(project, name).getValue(), value)));
    return project.toString();
  }

  private static Xpp3Dom sectionOf(Xpp3Dom project, String name) {
    if (project.getChild(name) == null) {
      project.addChild(new Xpp3Dom(name));
    }
    return project.getChild(name);
  }
}
