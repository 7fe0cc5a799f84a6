package io.github.asyncapikafka.deadletter;

/**
 * How far a reading has got that an answer did not wait for.
 *
 * @param read the records read so far
 * @param total the records to read
 * @since 0.2.0
 */
public record ScanProgress(long read, long total) {
}
