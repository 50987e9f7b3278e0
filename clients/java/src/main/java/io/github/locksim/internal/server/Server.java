package io.github.locksim.internal.server;

import io.github.locksim.LockSimException;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** A {@code locksim serve} child. Its standard input is a pipe from this JVM, so it ends when we do. */
public final class Server implements AutoCloseable {
    private record Greeting(String control) {}

    private final Process process;
    private final URI controlAddress;
    private final String password;

    private Server(Process process, String password) throws IOException {
        this.process = process;
        this.password = password;
        String greeting = process.inputReader(StandardCharsets.UTF_8).readLine();
        if (greeting == null) {
            String cause = new String(process.getErrorStream().readAllBytes(), StandardCharsets.UTF_8);
            throw new LockSimException("locksim did not start: " + cause.strip());
        }
        controlAddress = URI.create("redis://" + Json.read(greeting, Greeting.class).control());
        Thread drain = new Thread(this::discardLog, "locksim-log");
        drain.setDaemon(true);
        drain.start();
    }

    /** An empty password means none. */
    public static Server start(List<String> flags, String password) {
        try {
            List<String> command = new ArrayList<>(List.of(Binary.path().toString(), "serve", "--json"));
            command.addAll(List.of("--port", "0", "--clock", "manual", "--exit-with-stdin"));
            command.addAll(flags);
            ProcessBuilder builder = new ProcessBuilder(command);
            builder.environment().put("LOCKSIM_PASSWORD", password);
            return new Server(builder.start(), password);
        } catch (IOException e) {
            throw new LockSimException("locksim did not start: " + e.getMessage(), e);
        }
    }

    public Control connect() {
        return new Control(controlAddress.getHost(), controlAddress.getPort(), password);
    }

    public String controlAddress() {
        return controlAddress.toString();
    }

    /** The log repeats what {@code HISTORY} tells, but a full pipe would hold it up. */
    private void discardLog() {
        try {
            process.errorReader().transferTo(Writer.nullWriter());
        } catch (IOException closedWithTheProcess) {
            // Nothing is left to read.
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
