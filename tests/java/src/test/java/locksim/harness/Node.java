package locksim.harness;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.List;

/** One entry of {@code SIM NODES}, as it stood when asked for. */
@JsonIgnoreProperties(ignoreUnknown = true)
public record Node(String name, String addr, String role, List<List<Integer>> slots) {
    public List<String> call(String command) {
        return Resp.call(addr, Locksim.PASSWORD, command);
    }

    public long number(String command) {
        return Long.parseLong(call(command).get(0));
    }

    /** Whether anyone here listens on a channel, plain or sharded, that is named after {@code lock}. */
    public boolean hasSubscriberTo(String lock) {
        String pattern = " *{" + lock + "}*";
        return !call("PUBSUB CHANNELS" + pattern).isEmpty()
            || !call("PUBSUB SHARDCHANNELS" + pattern).isEmpty();
    }

    boolean isMasterOf(long slot) {
        return role.equals("master")
            && slots.stream().anyMatch(range -> range.get(0) <= slot && slot <= range.get(1));
    }
}
