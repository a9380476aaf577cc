/**
 * All of Kiln's uses of Spark's and Delta's non-public classes. This is the one place to look when
 * either is upgraded.
 */
package dev.kiln.spark.internal;
