package io.github.locksim.internal.time;

import io.github.locksim.Finding;
import io.github.locksim.internal.server.Control;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** Turns a deadlock that the server has found into a failure, where the test would otherwise hang. */
final class Deadlocks {
    private final Control control;
    private final Participants participants;
    private final BooleanSupplier isDeclared;

    Deadlocks(Control control, Participants participants, BooleanSupplier isDeclared) {
        this.control = control;
        this.participants = participants;
        this.isDeclared = isDeclared;
    }

    /** The failure for a call that a present deadlock keeps from ever returning. */
    Optional<AssertionError> blocking(LockCall call) {
        return present().stream()
            .filter(deadlock -> !isDeclared.getAsBoolean() || deadlock.locks().contains(call.lockName()))
            .findFirst().map(Deadlocks::failure);
    }

    Optional<AssertionError> undeclared() {
        return isDeclared.getAsBoolean() ? Optional.empty() : present().stream().findFirst().map(Deadlocks::failure);
    }

    /** Findings stay on record after a deadlock is broken, so its locks must still be waited for. */
    private List<Finding> present() {
        Set<String> awaited = participants.all().stream().map(Participant::call).filter(Objects::nonNull)
            .filter(LockCall::waitsForever).map(LockCall::lockName).collect(Collectors.toSet());
        if (awaited.isEmpty()) {
            return List.of();
        }
        return control.rows(Finding[].class, "FINDINGS").stream()
            .filter(finding -> finding.kind() == Finding.Kind.DEADLOCK && awaited.containsAll(finding.locks()))
            .toList();
    }

    private static AssertionError failure(Finding deadlock) {
        return new AssertionError(deadlock.toString());
    }
}
