/** Deliveries that a provider signs: the settings, and the signature schemes. */
@NullMarked
package io.confirmgate.webhooks;

import org.jspecify.annotations.NullMarked;
