package io.github.locksim.internal.redisson;

import java.util.regex.Pattern;

/** Groups of Redisson's classes. */
enum Scope {
    ALL(".*"),
    /** Those that keep deadlines. Topologies are ordered by age, and in-memory caches are shared. */
    OBJECTS("(?!cluster/|connection/|cache/).*"),
    /** Those in which a caller's thread blocks. */
    WAITS("Redisson\\w+(\\$.*)?|command/CommandAsyncService|misc/CompletableFutureWrapper"),
    /** Those that deal with sockets. Whenever an event loop has work, it runs one of them. */
    HANDLERS("client/(handler/.*|Redis(Client|Connection)(\\$.*)?)"),
    LOCKS("Redisson\\w*Lock");

    static final String ROOT = "org/redisson/";

    private final Pattern pattern;

    Scope(String pattern) {
        this.pattern = Pattern.compile(ROOT + "(?:" + pattern + ")");
    }

    boolean covers(String internalName) {
        return pattern.matcher(internalName).matches();
    }
}
