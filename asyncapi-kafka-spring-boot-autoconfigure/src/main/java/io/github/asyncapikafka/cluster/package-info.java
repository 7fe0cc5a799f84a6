/**
 * Creates, inspects and compares topics, and checks them at startup.
 */
@NullMarked
package io.github.asyncapikafka.cluster;

import org.jspecify.annotations.NullMarked;
