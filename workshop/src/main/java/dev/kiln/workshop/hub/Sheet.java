package dev.kiln.workshop.hub;

import static org.apache.commons.text.StringEscapeUtils.escapeHtml4;

import dev.kiln.workshop.seats.Workshop;

/** The page that a teacher prints and cuts up: a slip for each seat. */
final class Sheet {
  private static final String STYLE =
      """
      body { font: 15px system-ui, sans-serif; display: grid; grid-template-columns: 1fr 1fr; margin: 0 }
      section { border: 1px dashed #888; padding: 8px 20px; break-inside: avoid; overflow-wrap: anywhere }
      code { font-size: 20px }
      """;

  private Sheet() {}

  static String linkOf(String address, String name) {
    return address + "/hub/login?username=" + name;
  }

  static String of(Workshop workshop, String address) {
    String title = escapeHtml4(workshop.name());
    StringBuilder page =
        new StringBuilder(
            "<!doctype html><meta charset=\"utf-8\"><title>"
                + title
                + "</title><style>"
                + STYLE
                + "</style>\n");
    for (Workshop.Seat seat : workshop.seats()) {
      String link = escapeHtml4(linkOf(address, seat.name()));
      page.append(
          "<section><h3>%s: %s</h3><p><a href=\"%s\">%s</a></p><p>Password: <code>%s</code></p></section>\n"
              .formatted(title, seat.name(), link, link, workshop.codes().get(seat.name())));
    }
    return page.toString();
  }
}
