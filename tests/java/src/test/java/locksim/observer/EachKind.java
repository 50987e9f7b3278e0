package locksim.observer;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a test once for each {@link Kind} that this Redisson has. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@MethodSource("locksim.observer.Kind#available")
@interface EachKind {}
