package dev.kiln.magics.shell;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Just enough of bash's grammar to tell what each word of a script is to its command. */
final class ShellWords {
  private static final int MAX_NESTING = 100;
  private static final String ENDS_WORD = " \t\n;&|<>()";
  private static final Set<String> BEFORE_COMMAND =
      Set.of(
          "if", "then", "elif", "else", "while", "until", "do", "!", "{", "time", "exec", "nohup");
  private static final Pattern ASSIGNMENT = Pattern.compile("\\w+\\+?=");
  private static final Pattern OPERATOR = Pattern.compile("<<<|<<-?|&?>[>&|]?|<[>&]?");

  enum Role {
    COMMAND,
    ARGUMENT,
    REDIRECTED_FILE,
    HERE_DOCUMENT,
    COMMENT,
    OTHER
  }

  /**
   * A stretch of the script. That of a word covers the words of any command substituted into it.
   *
   * @param command the name of its command
   * @param previous the word before it in that command, or a here-document's delimiter
   */
  record Word(
      Role role, int start, int end, String command, String previous, String beforePrevious) {}

  /** {@code delimiter} is as it was typed, with any quotes. */
  private record HereDocument(String delimiter, String command) {
    boolean endsAt(String line) {
      return line.replaceFirst("^\t+", "").equals(delimiter.replaceAll("[\"'\\\\]", ""));
    }
  }

  private final String script;
  private final List<Word> words = new ArrayList<>();
  private final Deque<HereDocument> awaited = new ArrayDeque<>();
  private int at;

  private ShellWords(String script) {
    this.script = script;
  }

  /** The words, each after those inside it. */
  static List<Word> of(String script) {
    ShellWords reader = new ShellWords(script);
    while (reader.at < script.length()) {
      reader.readCommands(0);
    }
    return reader.words;
  }

  /** Reads up to the end, or past a parenthesis that was not opened here. */
  private void readCommands(int depth) {
    int open = 0;
    while (at < script.length()) {
      readCommand(depth);
      char end = at < script.length() ? script.charAt(at++) : ';';
      if (end == '\n') {
        readHereDocuments();
      }
      open += end == '(' ? 1 : end == ')' ? -1 : 0;
      if (open < 0) {
        return;
      }
    }
  }

  private void readCommand(int depth) {
    String command = "";
    String previous = "";
    String beforePrevious = "";
    List<String> delimiters = new ArrayList<>();
    while (skipBlanks()) {
      int start = at;
      if (script.charAt(at) == '#') {
        at = endOfLine();
        words.add(new Word(Role.COMMENT, start, at, "", "", ""));
        break;
      }
      Matcher operator = OPERATOR.matcher(script).region(at, script.length());
      String redirect = operator.lookingAt() ? operator.group() : "";
      if (redirect.isEmpty() && ENDS_WORD.indexOf(script.charAt(at)) >= 0) {
        break;
      }
      at += redirect.length();
      skipBlanks();
      start = at;
      skipWord(depth);
      String text = script.substring(start, at);
      Role role = Role.OTHER;
      if (redirect.equals("<<") || redirect.equals("<<-")) {
        delimiters.add(text);
      } else if (!redirect.isEmpty()) {
        role = redirect.equals("<<<") ? Role.OTHER : Role.REDIRECTED_FILE;
      } else if (!command.isEmpty() && !command.equals("sudo")) {
        role = Role.ARGUMENT;
      } else if (!BEFORE_COMMAND.contains(text) && !ASSIGNMENT.matcher(text).lookingAt()) {
        role = Role.COMMAND;
        command = text;
      }
      words.add(new Word(role, start, at, command, previous, beforePrevious));
      beforePrevious = previous;
      previous = text;
    }
    // What is piped or captured may be run, or used as a path, by whatever takes it.
    String reader = depth > 0 || script.startsWith("|", at) ? "" : command;
    delimiters.forEach(delimiter -> awaited.add(new HereDocument(delimiter, reader)));
  }

  private void readHereDocuments() {
    for (HereDocument document = awaited.poll(); document != null; document = awaited.poll()) {
      int start = at;
      boolean ended = false;
      while (!ended && at < script.length()) {
        ended = document.endsAt(script.substring(at, endOfLine()));
        at = Math.min(script.length(), endOfLine() + 1);
      }
      words.add(
          new Word(Role.HERE_DOCUMENT, start, at, document.command(), document.delimiter(), ""));
    }
  }

  private void skipWord(int depth) {
    boolean inDoubleQuotes = false;
    while (at < script.length() && (inDoubleQuotes || ENDS_WORD.indexOf(script.charAt(at)) < 0)) {
      char next = script.charAt(at++);
      if (next == '\\') {
        at = Math.min(script.length(), at + 1);
      } else if (next == '"') {
        inDoubleQuotes = !inDoubleQuotes;
      } else if (next == '`' || (next == '\'' && !inDoubleQuotes)) {
        int close = script.indexOf(next, at);
        at = close < 0 ? script.length() : close + 1;
      } else if (next == '$' && script.startsWith("(", at) && depth < MAX_NESTING) {
        at++;
        readCommands(depth + 1);
      }
    }
  }

  /** Whether anything is left. */
  private boolean skipBlanks() {
    while (script.startsWith(" ", at)
        || script.startsWith("\t", at)
        || script.startsWith("\\\n", at)) {
      at += script.charAt(at) == '\\' ? 2 : 1;
    }
    return at < script.length();
  }

  private int endOfLine() {
    int end = script.indexOf('\n', at);
    return end < 0 ? script.length() : end;
  }
}
