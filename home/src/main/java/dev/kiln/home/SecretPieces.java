package dev.kiln.home;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The stretches of secrets that are long enough to give a part of one away: any 12 characters, or 8
 * that mix letters and digits. Shorter or plainer ones turn up in ordinary text. It is immutable.
 */
final class SecretPieces {
  static final int LONG = 12;
  private static final int MIXED = 8;
  static final SecretPieces NONE = new SecretPieces(new long[0]);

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

  SecretPieces with(List<String> secrets) {
    LongStream.Builder more = LongStream.builder();
    for (String secret : secrets) {
      for (int length : List.of(LONG, MIXED)) {
        for (int at = 0; at + length <= secret.length(); at++) {
          String piece = secret.substring(at, at + length);
          if (isTelling(piece)) {
            more.add(
                piece.chars().asLongStream().reduce(0, (hash, next) -> (hash + next) * MULTIPLIER));
          }
        }
      }
    }
    return new SecretPieces(
        LongStream.concat(Arrays.stream(hashes), more.build()).sorted().toArray());
  }

  void markIn(String text, BitSet hidden) {
    if (hashes.length > 0) {
      markIn(text, LONG, hidden);
      markIn(text, MIXED, hidden);
    }
  }

  private void markIn(String text, int length, BitSet hidden) {
    long weightOfOldest =
        LongStream.range(0, length).reduce(1, (power, unused) -> power * MULTIPLIER);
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

  /** Indents, rules and runs of zeros are in key files, and in every table too. */
  private static boolean isTelling(String piece) {
    if (piece.length() == LONG) {
      return piece.chars().distinct().count() > 3;
    }
    return piece.chars().filter(Character::isLetter).count() > 1
        && piece.chars().anyMatch(Character::isDigit);
  }

  private static int slotOf(long hash) {
    return (int) (hash >>> (Long.SIZE - FILTER_BITS));
  }
}
