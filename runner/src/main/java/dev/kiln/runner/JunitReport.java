package dev.kiln.runner;

import dev.kiln.home.Redactor;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import java.util.Locale;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** JUnit's XML: a suite for each notebook, and a case for each cell. */
final class JunitReport {
  private JunitReport() {}

  static String of(List<RunReport> reports) throws IOException {
    StringWriter text = new StringWriter();
    try {
      XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
      xml.writeStartDocument("UTF-8", "1.0");
      xml.writeStartElement("testsuites");
      for (RunReport report : reports) {
        List<RunReport.Step> steps = report.steps();
        start(
            xml,
            "testsuite",
            report.label(),
            steps.stream().mapToDouble(RunReport.Step::seconds).sum());
        xml.writeAttribute("tests", String.valueOf(steps.size()));
        xml.writeAttribute(
            "failures", String.valueOf(steps.stream().filter(RunReport.Step::failed).count()));
        xml.writeAttribute("errors", "0");
        xml.writeAttribute(
            "skipped",
            String.valueOf(steps.stream().filter(step -> step.status() == null).count()));
        for (RunReport.Step step : steps) {
          writeCase(xml, report.label(), step);
        }
        xml.writeEndElement();
      }
      xml.writeEndDocument();
    } catch (XMLStreamException e) {
      throw new IOException("The JUnit report can't be written.", e);
    }
    return text + "\n";
  }

  private static void writeCase(XMLStreamWriter xml, String notebook, RunReport.Step step)
      throws XMLStreamException {
    start(xml, "testcase", step.name().replaceFirst(" of \\d+$", ""), step.seconds());
    xml.writeAttribute("classname", legal(notebook));
    if (step.status() == null) {
      xml.writeEmptyElement("skipped");
    } else if (!step.problem().isEmpty()) {
      xml.writeStartElement(step.failed() ? "failure" : "system-err");
      if (step.failed()) {
        xml.writeAttribute("message", legal(step.problem()).lines().findFirst().orElse(""));
      }
      xml.writeCharacters(legal(step.problem()));
      xml.writeEndElement();
    }
    xml.writeEndElement();
  }

  private static void start(XMLStreamWriter xml, String element, String name, double seconds)
      throws XMLStreamException {
    xml.writeCharacters("\n");
    xml.writeStartElement(element);
    xml.writeAttribute("name", legal(name));
    xml.writeAttribute("time", String.format(Locale.ROOT, "%.3f", seconds));
  }

  /** XML has no way to write most control characters. */
  private static String legal(String text) {
    return Redactor.PROCESS
        .redact(text)
        .replaceAll(
            "[^\\t\\n\\r\\x20-\\x{D7FF}\\x{E000}-\\x{FFFD}\\x{10000}-\\x{10FFFF}]", "\uFFFD");
  }
}
