package io.github.locksim;

import com.google.gson.annotations.SerializedName;
import java.util.List;
import java.util.Locale;

/**
 * Something that went wrong with a lock, or could.
 *
 * @param cause how a lost lock was lost, such as {@code lease-expired} or {@code failover}; otherwise null
 * @param atMs virtual time, in Unix milliseconds
 * @param events the numbers of the history's entries that tell its story
 */
public record Finding(
    Kind kind, Severity severity, String cause, List<String> locks, List<String> owners, long atMs,
    String message, List<Long> events) {

    public enum Kind {
        @SerializedName("two-holders") TWO_HOLDERS,
        @SerializedName("lost-lock") LOST_LOCK,
        @SerializedName("deadlock") DEADLOCK,
        @SerializedName("leaked-lock") LEAKED_LOCK,
        @SerializedName("double-acquire") DOUBLE_ACQUIRE,
        @SerializedName("foreign-release") FOREIGN_RELEASE,
        @SerializedName("type-clash") TYPE_CLASH,
        @SerializedName("internal-error") INTERNAL_ERROR,
        @SerializedName("suspected-deadlock") SUSPECTED_DEADLOCK,
        @SerializedName("lock-order") LOCK_ORDER,
        @SerializedName("unlock-not-held") UNLOCK_NOT_HELD,
        @SerializedName("unfired-rule") UNFIRED_RULE,
        @SerializedName("observer-limit") OBSERVER_LIMIT
    }

    public enum Severity {
        @SerializedName("error") ERROR,
        @SerializedName("warning") WARNING
    }

    @Override
    public String toString() {
        return (severity + " [" + kind + "]: ").toLowerCase(Locale.ROOT).replace('_', '-') + message;
    }
}
