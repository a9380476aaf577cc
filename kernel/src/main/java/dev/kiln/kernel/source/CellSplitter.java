package dev.kiln.kernel.source;

import dev.kiln.kernel.cell.Code;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Cuts a Java cell into its declarations and statements, by its brackets and semicolons. */
public final class CellSplitter {
  /** What can't begin a statement, and so goes on with the one before it. */
  private static final Pattern CONTINUATION =
      Pattern.compile(
          "\\s*+(?:(?:else|catch|finally|instanceof)(?!\\p{javaJavaIdentifierPart})|[.,?:*%&|^=>]|\\+(?!\\+)|/(?!\\*))");

  private static final Pattern LOOP_CONDITION = Pattern.compile("\\s*+while\\b");

  /**
   * After one of these a brace is part of an expression, and only a semicolon ends the statement.
   */
  private static final Set<String> EXPRESSION_WORDS = Set.of("new", "throw", "assert");

  private final String text;
  private int at;

  private CellSplitter(String masked) {
    this.text = masked;
  }

  /** The pieces, without the blanks and comments around them. */
  public static List<Code> split(Code code) {
    // Editors put a byte order mark before a file's first line.
    CellSplitter splitter =
        new CellSplitter(JavaText.masked(code.text()).replace('\uFEFF', ' ').stripTrailing());
    List<Code> pieces = new ArrayList<>();
    while (splitter.skipToPiece()) {
      int start = splitter.at;
      splitter.skipPiece();
      pieces.add(code.slice(start, splitter.at));
    }
    return pieces;
  }

  private boolean skipToPiece() {
    while (at < text.length()
        && (Character.isWhitespace(text.charAt(at)) || text.charAt(at) == ';')) {
      at++;
    }
    return at < text.length();
  }

  private void skipPiece() {
    int depth = 0;
    int openDoLoops = 0;
    boolean inExpression = false;
    while (at < text.length()) {
      String token = nextToken();
      switch (token) {
        case "(", "[", "{" -> depth++;
        case ")", "]", "}" -> depth--;
        default -> {}
      }
      if (depth > 0) {
        continue;
      }
      openDoLoops += token.equals("do") ? 1 : 0;
      inExpression |= token.equals("=") || token.equals("->") || EXPRESSION_WORDS.contains(token);
      if (token.equals(";") || (token.equals("}") && !inExpression)) {
        inExpression = false;
        if (openDoLoops > 0 && isNext(LOOP_CONDITION)) {
          openDoLoops--;
        } else if (!isNext(CONTINUATION)) {
          return;
        }
      }
    }
  }

  private String nextToken() {
    int start = at++;
    if (text.startsWith("->", start)) {
      at++;
    } else if (Character.isJavaIdentifierPart(text.charAt(start))) {
      while (at < text.length() && Character.isJavaIdentifierPart(text.charAt(at))) {
        at++;
      }
    }
    return text.substring(start, at);
  }

  private boolean isNext(Pattern pattern) {
    return pattern.matcher(text).region(at, text.length()).lookingAt();
  }
}
