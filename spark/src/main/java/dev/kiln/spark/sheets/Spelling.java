package dev.kiln.spark.sheets;

import java.io.Serializable;

/**
 * One way to read a column's texts.
 *
 * @param european whether numbers have a decimal comma, and dates the day first
 */
record Spelling(Kind kind, boolean european) implements Serializable {}
