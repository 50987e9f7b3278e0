package locksim.parity;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import locksim.harness.Locksim;
import org.redisson.api.RedissonClient;

/** What happened to locks, in order, each as {@code actor kind lock}. */
final class LockEvents {
    private static final Pattern REPORT = Pattern.compile("id=\"report\">(.*?)</script>");

    private LockEvents() {}

    static List<String> served(Locksim sim, Map<RedissonClient, String> actors) {
        Map<String, String> names = new HashMap<>();
        actors.forEach((client, name) -> names.put(client.getId(), name));
        return sim.query("HISTORY").valueStream().filter(event -> event.hasNonNull("lock"))
            .map(event -> String.join(" ", names.get(event.get("owner").asText().split(":")[0]),
                event.get("kind").asText(), event.get("lock").asText()))
            .toList();
    }

    /** Plays a scenario, which must pass, and reads the events from its timeline. */
    static List<String> simulated(String scenario, Path folder) throws IOException, InterruptedException {
        Files.writeString(folder.resolve("scenario.toml"), scenario);
        String binary = Path.of(Locksim.BINARY).toAbsolutePath().toString();
        Process run = new ProcessBuilder(binary, "run", "scenario.toml", "--html", "timeline.html")
            .directory(folder.toFile()).redirectErrorStream(true).start();
        String output = new String(run.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(run.waitFor()).as(output).isZero();

        Matcher report = REPORT.matcher(Files.readString(folder.resolve("timeline.html")));
        assertThat(report.find()).as("the page embeds its data").isTrue();
        JsonNode timeline = new ObjectMapper().readTree(report.group(1)).get(1);
        JsonNode texts = timeline.get("texts");
        // The text of a lock event starts with its owner.
        return timeline.get("dots").valueStream().filter(dot -> dot.has("lock"))
            .map(dot -> String.join(" ", text(texts, dot, "text").split(" ")[0],
                text(texts, dot, "kind"), text(texts, dot, "lock")))
            .toList();
    }

    private static String text(JsonNode texts, JsonNode dot, String field) {
        return texts.get(dot.get(field).asInt()).asText();
    }
}
