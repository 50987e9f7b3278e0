package io.github.locksim;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;

/** The findings that a test has declared. */
final class Expectations {
    private final Set<Finding.Kind> required = new ConcurrentSkipListSet<>();
    private final Set<Finding.Kind> allowed = new ConcurrentSkipListSet<>();

    void require(List<Finding.Kind> kinds) {
        required.addAll(kinds);
        allowed.addAll(kinds);
    }

    void allow(List<Finding.Kind> kinds) {
        allowed.addAll(kinds);
    }

    boolean allows(Finding.Kind kind) {
        return kind != null && allowed.contains(kind);
    }

    void clear() {
        required.clear();
        allowed.clear();
    }

    /** One paragraph for each way in which these findings differ from what was declared. */
    List<String> complaints(List<Finding> findings) {
        List<String> complaints = new ArrayList<>();
        for (Finding finding : findings) {
            if (finding.severity() == Finding.Severity.ERROR && !allows(finding.kind())) {
                String advice = "If the test means to provoke this, call sim.expect(" + finding.kind() + ").";
                complaints.add(finding + "\n" + advice);
            }
        }
        for (Finding.Kind kind : required) {
            if (findings.stream().noneMatch(finding -> finding.kind() == kind)) {
                complaints.add("The test expects " + kind + ", which was not found.");
            }
        }
        return complaints;
    }
}
