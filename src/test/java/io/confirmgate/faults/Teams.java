package io.confirmgate.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.confirmgate.faults.Client.Kind;
import io.confirmgate.testing.Gateway;
import io.confirmgate.testing.MountedSecret;
import io.confirmgate.testing.Route;
import io.confirmgate.testing.Tools;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The gateways' clients and webhooks, in settings files that can change under load. */
final class Teams {
    private static final String FILE = "teams.properties";

    final List<Client> twins;
    final List<Client> providers;
    final Client bystander;

    private final String secondBrokerUri;
    private final MountedSecret mount = new MountedSecret();
    private int rotations;

    Teams(List<Route> routes, String secondBrokerUri, Route onSecondBroker) {
        this.secondBrokerUri = secondBrokerUri;
        twins = List.of(new Client("orders", Kind.TEAM, routes), new Client("stock", Kind.TEAM, routes));
        providers = IntStream.range(0, routes.size())
                .mapToObj(i -> new Client("provider-" + i, Kind.PROVIDER, List.of(routes.get(i))))
                .toList();
        bystander = new Client("billing", Kind.BYSTANDER, List.of(onSecondBroker));
        write("", 0);
    }

    Path settings() {
        return mount.path(FILE);
    }

    List<Client> all() {
        return Stream.of(twins, providers, List.of(bystander))
                .flatMap(List::stream)
                .toList();
    }

    /** Two reloads, which replace every key and secret. Meanwhile a team, its broker and a rate limit come and go. */
    void rotateSecrets(List<Gateway> gateways) {
        var visitor = new Client("visitor", Kind.TEAM, bystander.routes);
        String visit = team(visitor, List.of(visitor.secret))
                + "confirmgate.clients.visitor.broker=third\nconfirmgate.brokers.third.uri=" + secondBrokerUri
                + "\nconfirmgate.clients.orders.rate-limit=1000000/s\n";
        write(visit, rotations, rotations + 1);
        awaitStatus(gateways, visitor, 400);

        rotations++;
        all().forEach(client -> client.secret = client.secret(rotations));
        write("", rotations);
        awaitStatus(gateways, visitor, 401);
    }

    /** With an invalid message, which shows whether the key is known and stores nothing. */
    private static void awaitStatus(List<Gateway> gateways, Client client, int status) {
        String target = client.routes.get(0).path("priority=256");
        for (Gateway gateway : gateways) {
            Tools.eventually()
                    .until(() -> gateway.postAsync(target, "", "Authorization", "Bearer " + client.secret)
                                    .join()
                                    .status()
                            == status);
        }
    }

    private void write(String more, int... validRotations) {
        var files = new ArrayList<String>();
        var settings = new StringBuilder(more)
                .append("confirmgate.brokers.second.uri=" + secondBrokerUri + "\n")
                .append("confirmgate.clients." + bystander.name + ".broker=second\n");
        for (Client client : all()) {
            List<String> secrets =
                    IntStream.of(validRotations).mapToObj(client::secret).toList();
            if (client.kind == Kind.PROVIDER) {
                files.addAll(List.of(client.name, String.join("\n", secrets)));
                settings.append(webhook(client));
            } else {
                settings.append(team(client, secrets));
            }
        }
        files.addAll(List.of(FILE, settings.toString()));
        mount.put(files.toArray(String[]::new));
    }

    private static String team(Client client, List<String> keys) {
        String grants = Stream.concat(client.routes.stream().map(Route::exchange), Stream.of(Parcel.MISSING_EXCHANGE))
                .map(exchange -> "exchange:" + exchange + ":#")
                .collect(joining(","));
        return """
                confirmgate.clients.%1$s.key-sha256=%2$s
                confirmgate.clients.%1$s.allow=%3$s
                """.formatted(client.name, keys.stream().map(Teams::sha256).collect(joining(",")), grants);
    }

    private String webhook(Client client) {
        return """
                confirmgate.webhooks.%1$s.scheme=github
                confirmgate.webhooks.%1$s.secret-file=%2$s
                confirmgate.webhooks.%1$s.exchange=%3$s
                confirmgate.webhooks.%1$s.routing-key=bound.webhook
                """.formatted(
                client.name, mount.path(client.name), client.routes.get(0).exchange());
    }

    private static String sha256(String key) {
        return HexFormat.of()
                .formatHex(Tools.unchecked(
                        () -> MessageDigest.getInstance("SHA-256").digest(key.getBytes(UTF_8))));
    }
}
