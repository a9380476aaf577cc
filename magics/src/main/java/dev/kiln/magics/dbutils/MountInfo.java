package dev.kiln.magics.dbutils;

import java.io.Serializable;

/** A mount, without its credentials. */
public record MountInfo(String mountPoint, String source, String encryptionType)
    implements Serializable {}
