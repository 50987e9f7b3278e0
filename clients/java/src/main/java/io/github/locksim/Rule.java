package io.github.locksim;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.redisson.api.RedissonClient;

/**
 * A fault that waits for its moment. Narrow it down, then arm it by calling one of its effects:
 * {@code sim.on(RELEASE).key("order:*").dropReply()}. It fires once unless told otherwise.
 */
public final class Rule {
    private final Actions sim;
    private final List<String> words = new ArrayList<>();

    Rule(Actions sim, String event) {
        this.sim = sim;
        with("ON", event);
    }

    /** Only for keys, locks or channels that match this glob. */
    public Rule key(String glob) {
        return with("KEY", glob);
    }

    public Rule client(RedissonClient client) {
        return client(sim.selector(client));
    }

    /** Only for {@code name:<client name>}, {@code id:<client id>} or {@code owner:<lock owner>}. */
    public Rule client(String selector) {
        return with("CLIENT", selector);
    }

    public Rule node(String node) {
        return with("NODE", node);
    }

    /** Starts at this match, counting from 1. */
    public Rule nth(int match) {
        return with("NTH", Integer.toString(match));
    }

    public Rule times(int count) {
        return with("TIMES", Integer.toString(count));
    }

    public Rule always() {
        return with("TIMES", "always");
    }

    /** Makes {@link #cut} or {@link #perform} happen before the request runs, not after. */
    public Rule before() {
        return with("BEFORE");
    }

    /** Answers with this error, such as {@code BUSY try later}, and does not run the request. */
    public void error(String text) {
        arm("error", text);
    }

    /** Loses the request. Its connection stays silent from then on. */
    public void dropRequest() {
        arm("drop-request");
    }

    /** Runs the request and loses its reply. Its connection stays silent from then on. */
    public void dropReply() {
        arm("drop-reply");
    }

    public void delayRequest(Duration delay) {
        arm("delay-request", Actions.span(delay));
    }

    public void delayReply(Duration delay) {
        arm("delay-reply", Actions.span(delay));
    }

    /** Keeps the request from running until {@link Actions#heal}. */
    public void holdRequest() {
        arm("delay-request", "hold");
    }

    /** Runs the request, and keeps its reply until {@link Actions#heal}. */
    public void holdReply() {
        arm("delay-reply", "hold");
    }

    /** Loses a published message. */
    public void drop() {
        arm("drop");
    }

    /** Closes the connection. */
    public void cut() {
        arm("cut");
    }

    /** Performs an action, given word by word: {@code perform("KILL", "master:order:42")}. */
    public void perform(String... action) {
        arm(action);
    }

    private Rule with(String... more) {
        words.addAll(List.of(more));
        return this;
    }

    private void arm(String... effect) {
        sim.act(with("DO").with(effect).words.toArray(String[]::new));
    }
}
