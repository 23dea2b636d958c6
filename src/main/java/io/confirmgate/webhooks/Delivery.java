package io.confirmgate.webhooks;

import com.fasterxml.jackson.core.JsonPointer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a delivery's headers say. None of it is true until the signature has been checked.
 *
 * @param signatures any one of which will do
 * @param signedPrefix what is signed in front of the body
 * @param signedAt in seconds since 1970, where the scheme signs a time
 * @param headers the provider's own, which consumers get
 */
public record Delivery(
        List<byte[]> signatures,
        String signedPrefix,
        @Nullable Long signedAt,
        Source id,
        Source type,
        List<String> headers) {

    /** Where the id or the event type is: in a header, in a field of the body, or nowhere. */
    public record Source(@Nullable String header, @Nullable JsonPointer field) {
        static final Source ID_IN_BODY = new Source(null, JsonPointer.compile("/id"));
        static final Source TYPE_IN_BODY = new Source(null, JsonPointer.compile("/type"));

        static Source inHeader(@Nullable String name) {
            return new Source(name, null);
        }
    }
}
