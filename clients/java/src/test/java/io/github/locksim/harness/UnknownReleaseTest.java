package io.github.locksim.harness;

import io.github.locksim.LockSim;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@EnabledIfSystemProperty(named = "redisson.version", matches = "3\\.16\\..*")
class UnknownReleaseTest {
    @RepeatedTest(2)
    void isRefusedByName() {
        ClientsTest.assertRefused("does not know the internals of Redisson 3.16", LockSim::start);
    }
}
