package io.github.locksim;

import com.google.gson.annotations.SerializedName;
import java.util.List;

/**
 * One node.
 *
 * @param addr its host and port
 * @param master the node that a replica follows, otherwise null
 * @param slots the first and last slot of each range that it serves
 * @param linked whether a replica's link is up, otherwise null
 */
public record Node(
    String name, String addr, Role role, String master, List<List<Integer>> slots, State state, Boolean linked,
    long keys) {

    public enum Role {
        @SerializedName("master") MASTER,
        @SerializedName("replica") REPLICA,
        @SerializedName("sentinel") SENTINEL
    }

    public enum State {
        @SerializedName("running") RUNNING,
        @SerializedName("hung") HUNG,
        @SerializedName("dead") DEAD
    }

    /** Its address as Redisson takes it. */
    public String url() {
        return "redis://" + addr;
    }
}
