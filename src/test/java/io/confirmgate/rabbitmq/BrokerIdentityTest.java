package io.confirmgate.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class BrokerIdentityTest {
    @Test
    void itIsFixedAsPartOfVersion2OfTheRedisFormat() {
        assertThat(identity("amqp://b,amqp://a:5673", "blue")).isEqualTo("7214c2ab8930d4e5b981678da5d2ee0a");
    }

    @Test
    void neitherTheNodeThatAnswersNorTheOrderOfTheListNorTheLoginMatters() {
        assertThat(identity("amqp://a,amqp://b", "rabbit@a"))
                .isEqualTo(identity("amqp://me:secret@B:5672,amqp://a", "rabbit@b"))
                .isEqualTo(identity("amqp://a,amqp://b", null));
    }

    @Test
    void anotherAddressOrAnotherGivenNameIsAnotherBroker() {
        assertThat(List.of(identity("amqp://a", "blue"), identity("amqp://b", "blue"), identity("amqp://a", "green")))
                .doesNotHaveDuplicates();
    }

    private static String identity(String uris, String clusterName) {
        return BrokerIdentity.of(BrokerAddress.parseList(uris, null, null), clusterName)
                .hex();
    }
}
