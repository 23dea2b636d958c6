package io.confirmgate.message;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class StampsTest {
    /** The values were worked out apart from this code, by the recipe in docs/api.md. */
    @Test
    void theDedupIdIsFixedForGood() {
        assertThat(dedupId("billing", "orders", "order.created", "", "e-1"))
                .isEqualTo("36a3252d7620f27f2bd2f1ada3f5f3ef");
        assertThat(dedupId(null, "", "mail", "/shöp", "заказ")).isEqualTo("20ce3897006ff93b3d489cf51fbcaac8");
    }

    @Test
    void eachPartOfTheScopeMakesAnotherDedupIdAndNoPartRunsIntoTheNext() {
        assertThat(List.of(
                        dedupId("a", "b", "c", "d", "e"),
                        dedupId("x", "b", "c", "d", "e"),
                        dedupId("a", "x", "c", "d", "e"),
                        dedupId("a", "b", "x", "d", "e"),
                        dedupId("a", "b", "c", "x", "e"),
                        dedupId("a", "b", "c", "d", "x"),
                        dedupId("a", "bc", "", "d", "e"),
                        dedupId("a", "b", "c", "", "de"),
                        dedupId("anonymous", "b", "c", "d", "e"),
                        dedupId(null, "b", "c", "d", "e")))
                .doesNotHaveDuplicates();
    }

    private static String dedupId(String client, String exchange, String routingKey, String source, String id) {
        return Stamps.of(
                        client,
                        new Envelope(new Destination(exchange, routingKey), id, source, Envelope.Repeats.RECOGNISED))
                .dedupId();
    }
}
