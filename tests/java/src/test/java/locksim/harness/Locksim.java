package locksim.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/**
 * A {@code locksim serve} child process on free ports, and the clients connected to it. Closing it
 * checks that {@code VERIFY} gives the findings that were expected: by default, none.
 */
public final class Locksim implements AutoCloseable {
    public static final String PASSWORD = "open-sesame";
    public static final String BINARY =
        System.getenv().getOrDefault("LOCKSIM_BINARY", "../../target/debug/locksim");
    private static final File LOG = new File("target/locksim.log");
    private static final ObjectMapper JSON = new ObjectMapper();

    private final List<RedissonClient> clients = new ArrayList<>();
    private final List<String> expected = new ArrayList<>();
    private final List<String> tolerated = new ArrayList<>();
    private final Process process;
    private final String control;

    private Locksim(List<String> command) throws IOException {
        process = new ProcessBuilder(command).redirectError(Redirect.appendTo(LOG)).start();
        String ready = process.inputReader().readLine();
        if (ready == null) {
            throw new IOException("it ended before it was ready; see " + LOG);
        }
        control = JSON.readTree(ready).required("control").asText();
    }

    public static Locksim serve(String... flags) {
        var command = new ArrayList<>(List.of(BINARY, "serve", "--port", "0", "--json"));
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

    public JsonNode query(String action) {
        try {
            return JSON.readTree(act(action));
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    public List<Node> nodes() {
        return List.of(JSON.convertValue(query("NODES"), Node[].class));
    }

    /** Each finding of {@code VERIFY} as its severity, its kind and any cause. */
    public List<String> verdict() {
        return query("VERIFY").valueStream().map(finding -> String.join(" ",
            finding.get("severity").asText(), finding.get("kind").asText(), finding.get("cause").asText("")))
            .map(String::strip).toList();
    }

    public void expect(String... findings) {
        expected.addAll(List.of(findings));
    }

    /** For a finding that depends on a race within the client. */
    public void tolerate(String finding) {
        tolerated.add(finding);
    }

    public void verify() {
        assertThat(verdict()).filteredOn(finding -> !tolerated.contains(finding))
            .as(() -> act("VERIFY")).containsExactlyInAnyOrderElementsOf(expected);
    }

    public void verifyAndReset() {
        try {
            verify();
        } finally {
            expected.clear();
            tolerated.clear();
            act("RESET");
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
            verify();
        } finally {
            clients.forEach(client -> client.shutdown(0, 5, TimeUnit.SECONDS));
            process.destroy();
            process.onExit().join();
        }
    }
}
