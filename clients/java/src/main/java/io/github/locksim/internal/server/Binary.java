package io.github.locksim.internal.server;

import io.github.locksim.LockSimException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The server's executable: the one that the user names, or else the one in this jar. */
final class Binary {
    private static final String PROPERTY = "locksim.binary";

    private static Path unpacked;

    private Binary() {}

    static synchronized Path path() throws IOException {
        String named = System.getProperty(PROPERTY, "");
        if (!named.isEmpty()) {
            return Path.of(named);
        }
        if (unpacked == null) {
            unpacked = unpack();
        }
        return unpacked;
    }

    private static Path unpack() throws IOException {
        String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
        try (InputStream packed = Binary.class.getResourceAsStream("/locksim/" + platform + "/locksim")) {
            if (packed == null) {
                throw new LockSimException("This jar carries no locksim binary for " + platform
                    + ". Build the jar on this platform, or name a binary with -D" + PROPERTY + "=PATH.");
            }
            Path directory = Files.createTempDirectory("locksim");
            Path binary = directory.resolve("locksim");
            directory.toFile().deleteOnExit();
            binary.toFile().deleteOnExit();
            Files.copy(packed, binary);
            if (!binary.toFile().setExecutable(true)) {
                throw new IOException("cannot make " + binary + " executable");
            }
            return binary;
        }
    }
}
