package io.confirmgate.http;

import io.confirmgate.access.Clients;
import io.confirmgate.schemas.Schemas;
import io.confirmgate.webhooks.Webhook;
import java.util.Map;

/** The settings that requests follow, which a reload replaces in one step. */
public record Rules(Clients clients, Map<String, Webhook> webhooks, Schemas schemas) {}
