-- The application inserts a row here in the same transaction as the change that it announces.
CREATE TABLE IF NOT EXISTS outbox (
    position    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    message_id  text NOT NULL DEFAULT gen_random_uuid(),
    exchange    text NOT NULL,
    routing_key text NOT NULL,
    body        text NOT NULL,
    sent_at     timestamptz,  -- set only on a 202
    refusal     text          -- why retrying cannot help; fix the cause, then set it to NULL
);

CREATE INDEX IF NOT EXISTS outbox_waiting ON outbox (position) WHERE sent_at IS NULL AND refusal IS NULL;
