package dev.kiln.kernel;

import dev.kiln.kernel.cell.Code;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A cell that opens with {@code %name}, {@code %%name} or {@code !}, after blanks at most. */
record MagicCall(Code name, Code body, boolean bang) {
  private static final Pattern OPENING =
      Pattern.compile("[\\s\\uFEFF\\u00A0]*+(?:(!)|%%?([\\w-]*))");

  static Optional<MagicCall> parse(Code code) {
    Matcher opening = OPENING.matcher(code.text());
    if (!opening.lookingAt()) {
      return Optional.empty();
    }
    boolean bang = opening.group(1) != null;
    Code name = code.slice(opening.start(bang ? 1 : 2), opening.end());
    return Optional.of(new MagicCall(name, code.from(opening.end()), bang));
  }

  String magicName() {
    return bang ? "sh" : name.text().toLowerCase(Locale.ROOT);
  }
}
