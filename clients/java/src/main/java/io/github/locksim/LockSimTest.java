package io.github.locksim;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Gives each test a {@link LockSim} of its own as a parameter, and verifies it afterwards. On a method, it
 * replaces its class's annotation.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@ExtendWith(LockSimExtension.class)
public @interface LockSimTest {
    /** Stands for the topology's own default. */
    int USUAL = -1;

    Topology topology() default Topology.CLUSTER;

    int masters() default USUAL;

    /** Of each master. */
    int replicas() default USUAL;

    String password() default "";

    long seed() default 0;

    /** How long a node may be silent before the others suspect it. */
    long nodeTimeoutMillis() default USUAL;

    ClockMode clock() default ClockMode.MANUAL;

    /** Whether the clock jumps ahead when the test's thread waits and all others are parked. */
    boolean autoAdvance() default true;
}
