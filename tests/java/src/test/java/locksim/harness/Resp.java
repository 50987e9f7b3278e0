package locksim.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** Talks to a port without Redisson, so that the client under test is not its own witness. */
final class Resp {
    private static final int TIMEOUT_MILLIS = 10_000;

    private Resp() {}

    /** Sends one inline command and returns the reply's strings and numbers, flattened. */
    static List<String> call(String address, String password, String command) {
        URI uri = URI.create("redis://" + address);
        try (Socket socket = new Socket(uri.getHost(), uri.getPort())) {
            socket.setSoTimeout(TIMEOUT_MILLIS);
            socket.getOutputStream().write(("AUTH " + password + "\r\n" + command + "\r\n").getBytes(UTF_8));
            var replies = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
            read(replies);
            return read(replies);
        } catch (IOException cause) {
            throw new UncheckedIOException(command + " failed on " + address, cause);
        }
    }

    /** Bulk strings must be single lines, as the ones that these tests ask for are. */
    private static List<String> read(BufferedReader replies) throws IOException {
        String line = replies.readLine();
        if (line == null) {
            throw new IOException("connection closed");
        }
        String rest = line.substring(1);
        return switch (line.charAt(0)) {
            case '+', ':' -> List.of(rest);
            case '$' -> rest.equals("-1") ? List.of() : List.of(replies.readLine());
            case '*' -> readAll(replies, Integer.parseInt(rest));
            default -> throw new IOException(line);
        };
    }

    private static List<String> readAll(BufferedReader replies, int count) throws IOException {
        List<String> items = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            items.addAll(read(replies));
        }
        return items;
    }
}
