package io.confirmgate.webhooks;

import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One header with a signature of the body alone. The id and the type come in headers that are not signed. */
record BodyHmacScheme(
        String signatureHeader,
        Encoding encoding,
        String prefix,
        @Nullable String idHeader,
        @Nullable String typeHeader)
        implements Scheme {

    static final Scheme GITHUB =
            new BodyHmacScheme("x-hub-signature-256", Encoding.HEX, "sha256=", "x-github-delivery", "x-github-event");

    @Override
    public Delivery read(Function<String, @Nullable String> headers) {
        return new Delivery(
                encoding.signaturesIn(prefix, Scheme.required(headers, signatureHeader)),
                "",
                null,
                Delivery.Source.inHeader(idHeader),
                Delivery.Source.inHeader(typeHeader),
                Stream.of(signatureHeader, idHeader, typeHeader)
                        .filter(Objects::nonNull)
                        .toList());
    }
}
