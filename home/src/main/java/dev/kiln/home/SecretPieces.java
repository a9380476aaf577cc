package dev.kiln.home;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The stretches of secrets that are long enough to give a part of one away: any 12 characters, or 8
 * that mix letters and digits. Shorter or plainer ones turn up in ordinary text. It is immutable.
 *
 * <p>A URL, a connection string or a JSON key file is mostly such text. Of those it takes 24
 * characters, and the shorter stretches only of the words that look random.
 */
final class SecretPieces {
  static final int LONGEST = 24;
  private static final int LONG = 12;
  private static final int MIXED = 8;
  static final SecretPieces NONE = new SecretPieces(new long[0]);

  private static final Pattern STRUCTURE =
      Pattern.compile("://|^jdbc:|\"\\s*+:|\\w=[^;&=]++[;&]\\w++=");
  private static final Pattern WORD = Pattern.compile("[A-Za-z0-9+]{" + MIXED + ",}+");
  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;
  private static final int FILTER_BITS = 20;

  /** Sorted. A secret can have 128 KB, which would be a great many strings. */
  private final long[] hashes;

  /** Spares most places in a text the search. */
  private final BitSet filter = new BitSet();

  private SecretPieces(long[] hashes) {
    this.hashes = hashes;
    Arrays.stream(hashes).forEach(hash -> filter.set(slotOf(hash)));
  }

  static boolean isStructured(String secret) {
    return STRUCTURE.matcher(secret).find();
  }

  /** {@code forms} are the ways to write one secret, the first as it is. */
  SecretPieces with(List<String> forms) {
    boolean structured = isStructured(forms.get(0));
    Stream<String> random =
        structured
            ? WORD.matcher(forms.get(0))
                .results()
                .map(MatchResult::group)
                .filter(SecretPieces::mixesLettersAndDigits)
            : forms.stream();
    Stream<String> pieces =
        Stream.concat(
            structured ? forms.stream().flatMap(form -> piecesOf(form, LONGEST)) : Stream.empty(),
            random.flatMap(
                text ->
                    Stream.concat(
                        piecesOf(text, LONG),
                        piecesOf(text, MIXED).filter(SecretPieces::mixesLettersAndDigits))));
    LongStream more =
        pieces.mapToLong(
            piece ->
                piece.chars().asLongStream().reduce(0, (hash, next) -> (hash + next) * MULTIPLIER));
    return new SecretPieces(LongStream.concat(Arrays.stream(hashes), more).sorted().toArray());
  }

  void markIn(String text, BitSet hidden) {
    if (hashes.length > 0) {
      markIn(text, LONGEST, hidden);
      markIn(text, LONG, hidden);
      markIn(text, MIXED, hidden);
    }
  }

  private void markIn(String text, int length, BitSet hidden) {
    long weightOfOldest = 1;
    for (int power = 0; power < length; power++) {
      weightOfOldest *= MULTIPLIER;
    }
    long hash = 0;
    for (int end = 1; end <= text.length(); end++) {
      hash = (hash + text.charAt(end - 1)) * MULTIPLIER;
      if (end >= length) {
        if (filter.get(slotOf(hash)) && Arrays.binarySearch(hashes, hash) >= 0) {
          hidden.set(end - length, end);
        }
        hash -= text.charAt(end - length) * weightOfOldest;
      }
    }
  }

  /** Without indents, rules and runs of zeros, which are in key files and in every table too. */
  private static Stream<String> piecesOf(String text, int length) {
    return IntStream.rangeClosed(0, text.length() - length)
        .mapToObj(at -> text.substring(at, at + length))
        .filter(piece -> piece.chars().distinct().count() > 3);
  }

  private static boolean mixesLettersAndDigits(String text) {
    return text.chars().filter(Character::isLetter).count() > 1
        && text.chars().anyMatch(Character::isDigit);
  }

  private static int slotOf(long hash) {
    return (int) (hash >>> (Long.SIZE - FILTER_BITS));
  }
}
