package io.confirmgate.settings;

import io.confirmgate.message.Text;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** A user name and password, exactly as they are to reach their server. */
public record Login(String user, String password) {
    /** Null if the URI has none. {@code secret@host}, with no colon, is a password alone. */
    public static @Nullable Login in(URI uri) {
        if (uri.getRawUserInfo() == null) {
            return null;
        }
        String[] parts = uri.getRawUserInfo().split(":", 2);
        return new Login(
                parts.length == 2 ? Text.percentDecoded(parts[0]) : "", Text.percentDecoded(parts[parts.length - 1]));
    }

    @Override
    public String toString() {
        return "Login[hidden]";
    }
}
