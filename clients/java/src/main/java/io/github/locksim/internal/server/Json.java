package io.github.locksim.internal.server;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;

/** Reads the server's answers into records. */
final class Json {
    private static final Gson GSON =
        new GsonBuilder().setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES).create();

    private Json() {}

    static <T> T read(String json, Class<T> type) {
        return GSON.fromJson(json, type);
    }
}
