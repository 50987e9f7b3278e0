package io.github.locksim.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.locksim.LockSim;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.redisson.api.RedissonClient;

class LifetimeTest {
    /** Starts a server, says so, and waits to be killed. */
    public static void main(String[] arguments) throws IOException {
        System.out.println(LockSim.start().controlUrl());
        System.in.read();
    }

    @Test
    void serverEndsWithAJvmThatIsKilled(@TempDir Path temporary) throws Exception {
        Process jvm = new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + temporary,
            "-cp", System.getProperty("java.class.path"), LifetimeTest.class.getName()).start();
        URI control = URI.create(jvm.inputReader().readLine());

        try (Socket connection = new Socket(control.getHost(), control.getPort())) {
            connection.setSoTimeout(30_000);
            connection.getOutputStream().write("PING\r\n".getBytes(StandardCharsets.UTF_8));
            assertEquals(7, connection.getInputStream().readNBytes(7).length);

            jvm.destroyForcibly();

            assertEquals(-1, connection.getInputStream().read());
        }
    }

    @Test
    void closingEndsTheServerAndItsClients() {
        LockSim sim = LockSim.start();
        RedissonClient app = sim.redisson();

        sim.close();

        assertTrue(app.isShuttingDown());
        ClientsTest.assertRefused("closed", sim::now);
    }
}
