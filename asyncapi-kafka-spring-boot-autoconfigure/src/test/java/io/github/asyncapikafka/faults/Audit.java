package io.github.asyncapikafka.faults;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What became of some orders.
 *
 * @param produced the records that the brokers acknowledged
 * @param handled those that the listener handled, with their bytes intact
 * @param deadLettered the others that are in the DLQ, with their bytes intact
 * @param removed those that are neither, since the main topic removed them
 * @param lost the others that are neither
 * @param changed calls and dead letters that match no produced record
 * @param repeatedCalls calls beyond the first of the same record and attempt
 * @param repeatedOutcomes successes and dead letters beyond a record's first
 */
record Audit(long produced, long handled, long deadLettered, long removed, long lost, long changed, long repeatedCalls,
		long repeatedOutcomes) {

	Audit plus(Audit other) {
		return new Audit(this.produced + other.produced, this.handled + other.handled,
				this.deadLettered + other.deadLettered, this.removed + other.removed, this.lost + other.lost,
				this.changed + other.changed, this.repeatedCalls + other.repeatedCalls,
				this.repeatedOutcomes + other.repeatedOutcomes);
	}

	void assertPassed() {
		assertThat(this.lost).as("lost records in %s", this).isZero();
		assertThat(this.changed).as("changed records in %s", this).isZero();
	}

	void assertNothingRepeated(String cause) {
		assertThat(this.repeatedCalls + this.repeatedOutcomes).as("duplicates from %s in %s", cause, this).isZero();
	}

}
