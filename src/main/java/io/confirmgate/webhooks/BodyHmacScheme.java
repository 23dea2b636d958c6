package io.confirmgate.webhooks;

import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One header with a signature of the body alone. The id and the type come in headers that are not signed. */
final class BodyHmacScheme implements Scheme {
    static final Scheme GITHUB =
            new BodyHmacScheme("x-hub-signature-256", Encoding.HEX, "sha256=", "x-github-delivery", "x-github-event");

    private final String signatureHeader;
    private final Encoding encoding;
    private final String prefix;
    private final Delivery.Source id;
    private final Delivery.Source type;
    private final List<String> ownHeaders;

    BodyHmacScheme(
            String signatureHeader,
            Encoding encoding,
            String prefix,
            @Nullable String idHeader,
            @Nullable String typeHeader) {
        this.signatureHeader = signatureHeader;
        this.encoding = encoding;
        this.prefix = prefix;
        this.id = Delivery.Source.inHeader(idHeader);
        this.type = Delivery.Source.inHeader(typeHeader);
        this.ownHeaders = Stream.of(signatureHeader, idHeader, typeHeader)
                .filter(Objects::nonNull)
                .toList();
    }

    @Override
    public Delivery read(Function<String, @Nullable String> headers) {
        return new Delivery(
                encoding.signaturesIn(prefix, Scheme.required(headers, signatureHeader)),
                "",
                null,
                id,
                type,
                ownHeaders);
    }
}
