package io.github.locksim.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.locksim.LockSimException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.util.List;

/**
 * A connection to the control port. It cannot be Redisson's: that is the client whose time stands still.
 */
public final class Control implements AutoCloseable {
    private final Socket socket;
    private final InputStream in;
    private final OutputStream out;

    Control(String host, int port, String password) {
        try {
            socket = new Socket(host, port);
            socket.setTcpNoDelay(true);
            in = new BufferedInputStream(socket.getInputStream());
            out = new BufferedOutputStream(socket.getOutputStream());
        } catch (IOException e) {
            throw unreachable(e);
        }
        if (!password.isEmpty()) {
            call("AUTH", List.of(password));
        }
    }

    /** Performs an action, given as words or as one line, and returns the answer's text. */
    public String act(String... words) {
        return call("SIM", List.of(words));
    }

    public <T> List<T> rows(Class<T[]> type, String... words) {
        return List.of(Json.read(act(words), type));
    }

    private synchronized String call(String command, List<String> arguments) {
        try {
            out.write(("*" + (arguments.size() + 1) + "\r\n").getBytes(UTF_8));
            write(command);
            for (String argument : arguments) {
                write(argument);
            }
            out.flush();
            return readReply();
        } catch (IOException e) {
            throw unreachable(e);
        }
    }

    private void write(String word) throws IOException {
        byte[] bytes = word.getBytes(UTF_8);
        out.write(("$" + bytes.length + "\r\n").getBytes(UTF_8));
        out.write(bytes);
        out.write("\r\n".getBytes(UTF_8));
    }

    private String readReply() throws IOException {
        String line = readLine();
        String text = line.substring(1);
        if (line.startsWith("-")) {
            throw new LockSimException(text.replaceFirst("^ERR ", ""));
        }
        if (line.startsWith("$")) {
            text = new String(in.readNBytes(Integer.parseInt(text)), UTF_8);
            readLine();
        }
        return text;
    }

    private String readLine() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("the connection closed");
            }
            line.write(next);
        }
        return line.toString(UTF_8).stripTrailing();
    }

    private static LockSimException unreachable(IOException cause) {
        return new LockSimException("The locksim server is closed or gone: " + cause.getMessage(), cause);
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw unreachable(e);
        }
    }
}
