/**
 * Uses of Spark's and Delta's non-public classes. When either is upgraded, look here and in the
 * other packages named {@code internal}.
 */
package dev.kiln.spark.internal;
