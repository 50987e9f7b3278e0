package locksim.harness;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** A {@code locksim serve} child process on free ports, and the clients connected to it. */
public final class Locksim implements AutoCloseable {
    public static final String PASSWORD = "open-sesame";
    private static final ObjectMapper JSON = new ObjectMapper();

    private final List<RedissonClient> clients = new ArrayList<>();
    private final Process process;
    private final String control;

    private Locksim(List<String> command) throws IOException {
        process = new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
        String ready = process.inputReader().readLine();
        if (ready == null) {
            throw new IOException("it ended before it was ready");
        }
        control = JSON.readTree(ready).required("control").asText();
    }

    public static Locksim serve(String... flags) {
        String binary = System.getenv().getOrDefault("LOCKSIM_BINARY", "../../target/debug/locksim");
        var command = new ArrayList<>(List.of(binary, "serve", "--port", "0", "--json"));
        command.addAll(List.of("--exit-with-stdin", "--password", PASSWORD));
        command.addAll(List.of(flags));
        try {
            return new Locksim(command);
        } catch (IOException cause) {
            throw new UncheckedIOException("Cannot run " + String.join(" ", command), cause);
        }
    }

    /** Runs actions, separated by semicolons, and returns the last answer. Throws if one is refused. */
    public String act(String actions) {
        String answer = null;
        for (String action : actions.split(";")) {
            answer = Resp.call(control, PASSWORD, "SIM " + action).get(0);
        }
        return answer;
    }

    public List<String> addresses(String role) {
        return nodes().stream().filter(node -> node.role().equals(role)).map(Node::addr).toList();
    }

    public List<Node> nodes() {
        try {
            return List.of(JSON.readValue(act("NODES"), Node[].class));
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    public Node masterOf(String key) {
        List<Node> nodes = nodes();
        long slot = nodes.get(0).number("CLUSTER KEYSLOT " + key);
        return nodes.stream().filter(node -> node.isMasterOf(slot)).findFirst().orElseThrow();
    }

    /** A client that is shut down along with the server. */
    public RedissonClient connect(Config config) {
        RedissonClient client = Redisson.create(config);
        clients.add(client);
        return client;
    }

    @Override
    public void close() {
        try {
            clients.forEach(client -> client.shutdown(0, 5, TimeUnit.SECONDS));
        } finally {
            process.destroy();
            process.onExit().join();
        }
    }
}
