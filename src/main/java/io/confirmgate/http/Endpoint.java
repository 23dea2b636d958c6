package io.confirmgate.http;

import io.confirmgate.http.decode.Decoder;
import io.confirmgate.http.decode.RequestHead;
import io.confirmgate.http.reply.ReplyFormat;
import io.confirmgate.message.Digest;
import io.confirmgate.message.Sender;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * What differs between the ways into the {@link PublishPipeline}.
 *
 * @param format chooses the decoder, or throws a {@link Refusal}
 * @param repeatKey what a request and its repeat have in common before their bodies are read
 */
record Endpoint(
        Authentication authentication,
        BiFunction<RequestHead, Sender, Decoder> format,
        ReplyFormat replies,
        Function<RequestHead, Digest> repeatKey) {}
