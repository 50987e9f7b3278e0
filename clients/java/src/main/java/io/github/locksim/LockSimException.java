package io.github.locksim;

/** The server refused an action, or the harness cannot do what it was asked. */
public final class LockSimException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public LockSimException(String message) {
        super(message);
    }

    public LockSimException(String message, Throwable cause) {
        super(message, cause);
    }
}
