package io.confirmgate.access;

import io.confirmgate.settings.Converters;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import io.vertx.core.http.ClientAuth;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.microprofile.config.spi.Converter;

/** Who may publish. {@link AccessRules} checks it. */
@ConfigMapping(prefix = "confirmgate")
public interface AccessSettings {
    Map<String, ClientSettings> clients();

    @WithName("auth.anonymous")
    @WithDefault("false")
    boolean anonymous();

    @WithName("auth.client-certificates")
    @WithDefault("none")
    @WithConverter(CertificateModes.class)
    ClientAuth clientCertificates();

    /** The lists are text, since Quarkus's own would drop the backslashes in a queue's name. */
    interface ClientSettings {
        @WithName("key-sha256")
        Optional<String> keyHashes();

        Optional<String> jwtSubject();

        Optional<String> certificateSubject();

        Optional<String> allow();

        Optional<String> rateLimit();

        Optional<Integer> burst();

        Optional<String> broker();
    }

    final class CertificateModes implements Converter<ClientAuth> {
        private static final long serialVersionUID = 1;

        @Override
        public ClientAuth convert(String text) {
            return Converters.oneOf(text, List.of(ClientAuth.values()));
        }
    }
}
