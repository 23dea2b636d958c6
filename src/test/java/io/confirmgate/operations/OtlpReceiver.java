package io.confirmgate.operations;

import static io.confirmgate.testing.Tools.LOOPBACK;
import static io.confirmgate.testing.Tools.unchecked;

import io.confirmgate.testing.Tools;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.trace.v1.Span;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.impl.VertxBuilder;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Collects spans on loopback over OTLP/gRPC, the exporter's default protocol. */
final class OtlpReceiver implements AutoCloseable {
    /** A gRPC message starts with a compression flag and a length. */
    private static final int PREFIX_BYTES = 5;

    // Without the gateway's own transport, which is on the class path.
    private final Vertx vertx =
            new VertxBuilder().serviceProviders(List.of()).init().vertx();
    private final int port = Tools.freePort();
    private final List<Span> spans = new CopyOnWriteArrayList<>();

    OtlpReceiver() {
        vertx.createHttpServer()
                .requestHandler(request -> request.bodyHandler(body -> export(body, request.response())))
                .listen(port, LOOPBACK)
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    private void export(Buffer body, HttpServerResponse response) {
        unchecked(() -> ExportTraceServiceRequest.parseFrom(body.getBytes(PREFIX_BYTES, body.length())))
                .getResourceSpansList()
                .forEach(resource -> resource.getScopeSpansList().forEach(scope -> spans.addAll(scope.getSpansList())));
        response.putHeader("content-type", "application/grpc")
                .putTrailer("grpc-status", "0")
                .end(Buffer.buffer(new byte[PREFIX_BYTES]));
    }

    String endpoint() {
        return "http://" + LOOPBACK + ":" + port;
    }

    List<Span> spans() {
        return spans;
    }

    @Override
    public void close() {
        vertx.close().toCompletionStage().toCompletableFuture().join();
    }
}
