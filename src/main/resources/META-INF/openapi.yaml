# Client generators read this file too, and GeneratedClientsIT runs what they make of it. For their sake:
# - no allOf, oneOf or anyOf in a schema's own shape; conditions go under `if`, which generators pass over;
# - no `default`, since a client would send it, and an item's own value overrides the request's;
# - every answer has `additionalProperties: true`, or a Go client fails on a field that is added later.
openapi: 3.1.0
info:
  title: Confirmgate
  version: 0.2.0
  summary: An HTTP publishing gateway for RabbitMQ whose status code is the truth.
  description: |
    A request is answered 202 only after RabbitMQ has confirmed the message and has not returned it.
    Until then the caller owns the message. Send an `Idempotency-Key`, and repeat the same request
    after `Retry-After` for as long as the answer says `retryable`.

    Where it is configured, a TLS client certificate serves in place of the `Authorization` header.
  license:
    name: Apache-2.0
    identifier: Apache-2.0
servers:
  - url: http://localhost:8080
security:
  - bearer: []
  - basic: []
  - {}

paths:
  /v1/exchanges/{exchange}/messages:
    post:
      operationId: publishToExchange
      tags: [Publishing]
      summary: Publish one message, or CloudEvents, to an exchange
      description: |
        Any query parameter `header.NAME` becomes a string AMQP header. Any other unknown parameter,
        or a repeated one, is a 400.
      parameters:
        - $ref: '#/components/parameters/exchange'
        - $ref: '#/components/parameters/routingKey'
        - $ref: '#/components/parameters/idempotencyKey'
        - $ref: '#/components/parameters/messageId'
        - $ref: '#/components/parameters/type'
        - $ref: '#/components/parameters/correlationId'
        - $ref: '#/components/parameters/replyTo'
        - $ref: '#/components/parameters/appId'
        - $ref: '#/components/parameters/priority'
        - $ref: '#/components/parameters/ttlMs'
        - $ref: '#/components/parameters/persistent'
        - $ref: '#/components/parameters/republish'
        - $ref: '#/components/parameters/headers'
        - $ref: '#/components/parameters/contentEncoding'
        - $ref: '#/components/parameters/traceparent'
        - $ref: '#/components/parameters/tracestate'
      requestBody: {$ref: '#/components/requestBodies/Message'}
      responses:
        '202': {$ref: '#/components/responses/Confirmed'}
        '400': {$ref: '#/components/responses/Invalid'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/ExchangeNotFound'}
        '409': {$ref: '#/components/responses/Conflict'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '422': {$ref: '#/components/responses/Unroutable'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '502': {$ref: '#/components/responses/Nacked'}
        '503': {$ref: '#/components/responses/NotSent'}
        '504': {$ref: '#/components/responses/Unknown'}

  /v1/queues/{queue}/messages:
    post:
      operationId: publishToQueue
      tags: [Publishing]
      summary: Publish one message, or CloudEvents, straight to a queue
      description: Uses the default exchange, with the queue's name as the routing key. A missing queue is a 422.
      parameters:
        - $ref: '#/components/parameters/queue'
        - $ref: '#/components/parameters/idempotencyKey'
        - $ref: '#/components/parameters/messageId'
        - $ref: '#/components/parameters/type'
        - $ref: '#/components/parameters/correlationId'
        - $ref: '#/components/parameters/replyTo'
        - $ref: '#/components/parameters/appId'
        - $ref: '#/components/parameters/priority'
        - $ref: '#/components/parameters/ttlMs'
        - $ref: '#/components/parameters/persistent'
        - $ref: '#/components/parameters/republish'
        - $ref: '#/components/parameters/headers'
        - $ref: '#/components/parameters/contentEncoding'
        - $ref: '#/components/parameters/traceparent'
        - $ref: '#/components/parameters/tracestate'
      requestBody: {$ref: '#/components/requestBodies/Message'}
      responses:
        '202': {$ref: '#/components/responses/Confirmed'}
        '400': {$ref: '#/components/responses/Invalid'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '409': {$ref: '#/components/responses/Conflict'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '422': {$ref: '#/components/responses/Unroutable'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '502': {$ref: '#/components/responses/Nacked'}
        '503': {$ref: '#/components/responses/NotSent'}
        '504': {$ref: '#/components/responses/Unknown'}

  /v1/batches:
    post:
      operationId: publishBatch
      tags: [Publishing]
      summary: Publish many messages, each with its own verdict
      description: |
        One invalid or forbidden item refuses the whole batch before anything is published. Otherwise the
        answer has `results`, one per item in order. The status is 202 only when every item is confirmed;
        else it is the first of 504, 503, 502, 409, 404, 403, 413, 400, 422 that any item has.
        A batch is not atomic.
      parameters:
        - $ref: '#/components/parameters/batchKey'
        - $ref: '#/components/parameters/republish'
        - $ref: '#/components/parameters/batchEncoding'
        - $ref: '#/components/parameters/traceparent'
        - $ref: '#/components/parameters/tracestate'
      requestBody:
        required: true
        description: As `application/json`, the array may also be sent bare, without `messages` around it.
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Batch'}
            example:
              messages:
                - {exchange: orders.events, routingKey: order.created, messageId: e-1, json: {amount: 199}}
                - {queue: thumbnails, base64: iVBORw0K, contentType: image/png, headers: {width: 64}}
          application/x-ndjson:
            schema:
              type: string
              description: One `BatchItem` a line.
            example: |
              {"exchange": "orders.events", "routingKey": "order.created", "json": {"amount": 199.00}}
              {"queue": "thumbnails", "text": "hello"}
      responses:
        '202': {$ref: '#/components/responses/BatchConfirmed'}
        '400': {$ref: '#/components/responses/Invalid'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/ExchangeNotFound'}
        '409': {$ref: '#/components/responses/Conflict'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '422': {$ref: '#/components/responses/Unroutable'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '502': {$ref: '#/components/responses/Nacked'}
        '503': {$ref: '#/components/responses/NotSent'}
        '504': {$ref: '#/components/responses/Unknown'}

  /v1/exchanges/{exchange}/batches:
    post:
      operationId: publishEventsToExchange
      tags: [Publishing]
      summary: Publish plain JSON events to an exchange, each with its own verdict
      description: |
        The query, with any `header.NAME`, applies to every event. Refusals and answers are those of `/v1/batches`.
      parameters:
        - $ref: '#/components/parameters/exchange'
        - $ref: '#/components/parameters/routingKey'
        - name: routingKeyFrom
          in: query
          description: |
            In place of `routingKey`, a JSON Pointer to each event's routing key, a string or an integer.
            An event without one is a 400.
          schema: {type: string}
        - $ref: '#/components/parameters/batchKey'
        - $ref: '#/components/parameters/messageIdFrom'
        - $ref: '#/components/parameters/type'
        - $ref: '#/components/parameters/correlationId'
        - $ref: '#/components/parameters/replyTo'
        - $ref: '#/components/parameters/appId'
        - $ref: '#/components/parameters/priority'
        - $ref: '#/components/parameters/ttlMs'
        - $ref: '#/components/parameters/persistent'
        - $ref: '#/components/parameters/republish'
        - $ref: '#/components/parameters/headers'
        - $ref: '#/components/parameters/batchEncoding'
        - $ref: '#/components/parameters/traceparent'
        - $ref: '#/components/parameters/tracestate'
      requestBody: {$ref: '#/components/requestBodies/Events'}
      responses:
        '202': {$ref: '#/components/responses/BatchConfirmed'}
        '400': {$ref: '#/components/responses/Invalid'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/ExchangeNotFound'}
        '409': {$ref: '#/components/responses/Conflict'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '422': {$ref: '#/components/responses/Unroutable'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '502': {$ref: '#/components/responses/Nacked'}
        '503': {$ref: '#/components/responses/NotSent'}
        '504': {$ref: '#/components/responses/Unknown'}

  /v1/queues/{queue}/batches:
    post:
      operationId: publishEventsToQueue
      tags: [Publishing]
      summary: Publish plain JSON events straight to a queue, each with its own verdict
      description: |
        The query, with any `header.NAME`, applies to every event. Refusals and answers are those of `/v1/batches`.
      parameters:
        - $ref: '#/components/parameters/queue'
        - $ref: '#/components/parameters/batchKey'
        - $ref: '#/components/parameters/messageIdFrom'
        - $ref: '#/components/parameters/type'
        - $ref: '#/components/parameters/correlationId'
        - $ref: '#/components/parameters/replyTo'
        - $ref: '#/components/parameters/appId'
        - $ref: '#/components/parameters/priority'
        - $ref: '#/components/parameters/ttlMs'
        - $ref: '#/components/parameters/persistent'
        - $ref: '#/components/parameters/republish'
        - $ref: '#/components/parameters/headers'
        - $ref: '#/components/parameters/batchEncoding'
        - $ref: '#/components/parameters/traceparent'
        - $ref: '#/components/parameters/tracestate'
      requestBody: {$ref: '#/components/requestBodies/Events'}
      responses:
        '202': {$ref: '#/components/responses/BatchConfirmed'}
        '400': {$ref: '#/components/responses/Invalid'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '409': {$ref: '#/components/responses/Conflict'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '422': {$ref: '#/components/responses/Unroutable'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '502': {$ref: '#/components/responses/Nacked'}
        '503': {$ref: '#/components/responses/NotSent'}
        '504': {$ref: '#/components/responses/Unknown'}

  /v1/webhooks/{name}:
    post:
      operationId: receiveWebhook
      tags: [Webhooks]
      summary: Publish a provider's signed webhook
      description: |
        The provider's signature is the only credential, and the webhook's settings say which headers carry it.
        The answer is that of one message to an exchange. A repeated id is a duplicate, whatever its body.
      security: []
      parameters:
        - name: name
          in: path
          required: true
          description: The webhook's name in the gateway's settings.
          schema: {type: string}
          example: github
      requestBody:
        description: What the provider signed, of any content type. It is the message, byte for byte.
        content:
          application/json:
            schema: {}
          '*/*': {}
      responses:
        '202': {$ref: '#/components/responses/Confirmed'}
        '400': {$ref: '#/components/responses/Invalid'}
        '401': {$ref: '#/components/responses/WrongSignature'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/WebhookOrExchangeNotFound'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '422': {$ref: '#/components/responses/Unroutable'}
        '502': {$ref: '#/components/responses/Nacked'}
        '503': {$ref: '#/components/responses/NotSent'}
        '504': {$ref: '#/components/responses/Unknown'}

  /api/exchanges/{vhost}/{exchange}/publish:
    post:
      operationId: publishLikeTheManagementPlugin
      tags: [Compatibility]
      summary: RabbitMQ's own HTTP publish call
      description: Served only with `confirmgate.compat.enabled=true`. `message_id` is not deduplicated here.
      parameters:
        - name: vhost
          in: path
          required: true
          description: The vhost of the client's broker. Any other is a 404.
          schema: {type: string}
          example: /
        - name: exchange
          in: path
          required: true
          description: '`amq.default` is the default exchange.'
          schema: {$ref: '#/components/schemas/ShortString'}
          example: orders.events
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/PluginRequest'}
            example:
              properties: {content_type: text/plain}
              routing_key: order.created
              payload: hello
              payload_encoding: string
      responses:
        '200':
          description: Confirmed (`routed` is true), or returned because no queue matched (`routed` is false).
          headers:
            Confirmgate-Outcome: {$ref: '#/components/headers/Outcome'}
            Message-Id: {$ref: '#/components/headers/MessageId'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/PluginAnswer'}
              example: {routed: true}
        default:
          description: Any other outcome, with the status that it has under `/v1`.
          headers:
            Confirmgate-Outcome: {$ref: '#/components/headers/Outcome'}
            Message-Id: {$ref: '#/components/headers/MessageId'}
            Retry-After:
              description: Seconds to wait, on 429, 502, 503 and 504.
              schema: {type: integer, minimum: 1}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/PluginError'}
              example: {error: invalid, reason: payload_encoding must be string or base64.}

components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: A client's API key, or a JWT where that is configured.
    basic:
      type: http
      scheme: basic
      description: A client's name and API key.

  parameters:
    exchange:
      name: exchange
      in: path
      required: true
      description: '`amq.default` is the default exchange.'
      schema: {$ref: '#/components/schemas/ShortString'}
      example: orders.events
    queue:
      name: queue
      in: path
      required: true
      schema: {$ref: '#/components/schemas/ShortString'}
      example: thumbnails
    routingKey:
      name: routingKey
      in: query
      description: Empty when absent; for a CloudEvent, its `type`.
      schema: {$ref: '#/components/schemas/ShortString'}
      example: order.created
    idempotencyKey:
      name: Idempotency-Key
      in: header
      description: The message id, bare or quoted. A time-ordered UUID is made when there is none.
      schema: {type: string, minLength: 1}
    batchKey:
      name: Idempotency-Key
      in: header
      description: Gives each item that has no id of its own an id that is the same whenever this request is repeated.
      schema: {type: string, minLength: 1}
    messageIdFrom:
      name: messageIdFrom
      in: query
      description: A JSON Pointer to each event's id, a string or an integer. An event without one is a 400.
      schema: {type: string}
      example: /id
    messageId:
      name: messageId
      in: query
      description: The message id, for text that a header cannot hold. Must agree with `Idempotency-Key` if both are given.
      schema: {$ref: '#/components/schemas/MessageId'}
    type: {name: type, in: query, schema: {$ref: '#/components/schemas/ShortString'}}
    correlationId: {name: correlationId, in: query, schema: {$ref: '#/components/schemas/ShortString'}}
    replyTo: {name: replyTo, in: query, schema: {$ref: '#/components/schemas/ShortString'}}
    appId: {name: appId, in: query, schema: {$ref: '#/components/schemas/ShortString'}}
    priority: {name: priority, in: query, schema: {$ref: '#/components/schemas/Priority'}}
    ttlMs: {name: ttlMs, in: query, schema: {$ref: '#/components/schemas/Ttl'}}
    persistent:
      name: persistent
      in: query
      description: True when absent. `1` and `0` are taken too.
      schema: {type: boolean}
    republish:
      name: republish
      in: query
      description: Publish even if this id was confirmed before, to replay after a repair. `1` and `0` are taken too.
      schema: {type: boolean}
    # A string, because generators take an object apart into parameters of their own making.
    headers:
      name: headers
      in: query
      description: |
        AMQP headers as the text of a JSON object, whose values keep their types as in a batch item.
        A name that is also given as `header.NAME` is a 400.
      schema: {type: string}
      example: '{"tenant": "acme", "retries": 0}'
    contentEncoding:
      name: Content-Encoding
      in: header
      description: Copied to the AMQP property, and the body stays as it is. Only a batch of CloudEvents is decompressed (`gzip`).
      schema: {$ref: '#/components/schemas/ShortString'}
    batchEncoding:
      name: Content-Encoding
      in: header
      description: '`gzip` if you have compressed the request. The size limit applies to what comes out.'
      schema: {type: string}
    traceparent: {name: traceparent, in: header, description: Copied to an AMQP header., schema: {type: string}}
    tracestate: {name: tracestate, in: header, description: Copied to an AMQP header., schema: {type: string}}

  requestBodies:
    Message:
      description: |
        The message, byte for byte, of any content type. With a `ce-specversion` header it is a CloudEvent
        in binary mode, whose attributes are the `ce-*` headers.
      content:
        application/json:
          schema: {}
          example: {orderId: ORD-1, amount: 199}
        application/cloudevents+json:
          schema: {$ref: '#/components/schemas/CloudEvent'}
          example: {specversion: '1.0', id: e-1, source: /shop, type: order.created, data: {orderId: ORD-1}}
        application/cloudevents-batch+json:
          schema:
            type: array
            description: Answered as a batch. An empty one is a 202 with empty `results`.
            items: {$ref: '#/components/schemas/CloudEvent'}
        '*/*': {}
    Events:
      required: true
      description: Each event's source bytes are the body of one `application/json` message.
      content:
        application/json:
          schema:
            type: array
            minItems: 1
            items: {}
          example: [{id: e-1, amount: 199}, {id: e-2, amount: 25}]
        application/x-ndjson:
          schema:
            type: string
            description: One event a line.
          example: |
            {"id": "e-1", "amount": 199.00}
            {"id": "e-2", "amount": 25.00}

  headers:
    Outcome:
      description: The outcome. An answer without this header came from something in between, such as a proxy.
      required: true
      schema: {$ref: '#/components/schemas/Outcome'}
    MessageId:
      description: Present when the request has one id and a header can hold it.
      schema: {type: string}
    RetryAfter:
      description: Seconds to wait before repeating the request.
      required: true
      schema: {type: integer, minimum: 1}

  responses:
    Confirmed:
      description: |
        At least one queue, and every queue that the message was routed to, accepted it.
        There is no body if the request had `Prefer: reply`.
      headers:
        Confirmgate-Outcome: {$ref: '#/components/headers/Outcome'}
        Message-Id: {$ref: '#/components/headers/MessageId'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Confirmation'}
          examples:
            message:
              value: {outcome: confirmed, messageId: e-1, duplicate: false}
            repeat:
              summary: The id was confirmed before, so nothing was published
              value: {outcome: confirmed, messageId: e-1, duplicate: true}
            batch:
              summary: A batch of CloudEvents
              value:
                outcome: confirmed
                results:
                  - {status: 202, outcome: confirmed, messageId: e-1, duplicate: false}
    BatchConfirmed:
      description: 'Every item is confirmed. There is no body if the request had `Prefer: reply`.'
      headers:
        Confirmgate-Outcome: {$ref: '#/components/headers/Outcome'}
        Message-Id: {$ref: '#/components/headers/MessageId'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/BatchConfirmation'}
          example:
            outcome: confirmed
            results:
              - {status: 202, outcome: confirmed, messageId: e-1, duplicate: false}
              - {status: 202, outcome: confirmed, messageId: e-2, duplicate: true}
    Invalid:
      description: Refused. `detail` names the field.
      headers:
        Confirmgate-Outcome: {$ref: '#/components/headers/Outcome'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          examples:
            field:
              value:
                type: urn:confirmgate:outcome:invalid
                title: Invalid request
                status: 400
                detail: priority must be a whole number from 0 to 255.
                outcome: invalid
                retryable: false
            schema:
              summary: An item of a batch fails a JSON Schema
              value:
                type: urn:confirmgate:outcome:invalid
                title: Invalid request
                status: 400
                detail: The body of item 1 does not match the schema 'order'.
                outcome: invalid
                retryable: false
                item: 1
                schema: order
                errors:
                  - {pointer: /amount, detail: 'string found, number expected'}
    Unauthenticated:
      description: The credentials are missing or wrong.
      headers:
        Confirmgate-Outcome: {$ref: '#/components/headers/Outcome'}
        WWW-Authenticate: {required: true, schema: {type: string}}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            type: urn:confirmgate:outcome:unauthenticated
            title: Not authenticated
            status: 401
            detail: Send an API key in the Authorization header.
            outcome: unauthenticated
            retryable: false
    WrongSignature:
      description: The signature is missing, wrong or too old.
      headers:
        Confirmgate-Outcome: {$ref: '#/components/headers/Outcome'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            type: urn:confirmgate:outcome:unauthenticated
            title: Not authenticated
            status: 401
            detail: The signature does not match the body.
            outcome: unauthenticated
            retryable: false
    Forbidden:
      description: The gateway's grants or the broker's permissions refuse it.
      headers:
        Confirmgate-Outcome: {$ref: '#/components/headers/Outcome'}
        Message-Id: {$ref: '#/components/headers/MessageId'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            type: urn:confirmgate:outcome:forbidden
            title: Forbidden
            status: 403
            detail: Client 'shop' has no grant for exchange 'billing'.
            outcome: forbidden
            retryable: false
    ExchangeNotFound:
      description: The broker has no such exchange.
      headers:
        Confirmgate-Outcome: {$ref: '#/components/headers/Outcome'}
        Message-Id: {$ref: '#/components/headers/MessageId'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            type: urn:confirmgate:outcome:exchange-not-found
            title: Exchange not found
            status: 404
            detail: The broker has no exchange 'order.events'.
            outcome: exchange-not-found
            retryable: false
            messageId: e-1
    WebhookOrExchangeNotFound:
      description: No webhook has this name (`invalid`), or the broker lacks its exchange (`exchange-not-found`).
      headers:
        Confirmgate-Outcome: {$ref: '#/components/headers/Outcome'}
        Message-Id: {$ref: '#/components/headers/MessageId'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          examples:
            webhook:
              value:
                type: urn:confirmgate:outcome:invalid
                title: Invalid request
                status: 404
                detail: There is no webhook of this name.
                outcome: invalid
                retryable: false
            exchange:
              value:
                type: urn:confirmgate:outcome:exchange-not-found
                title: Exchange not found
                status: 404
                detail: The broker has no exchange 'webhooks'.
                outcome: exchange-not-found
                retryable: false
                messageId: e-1
    Conflict:
      description: This id is in use for a different message to the same destination.
      headers:
        Confirmgate-Outcome: {$ref: '#/components/headers/Outcome'}
        Message-Id: {$ref: '#/components/headers/MessageId'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            type: urn:confirmgate:outcome:conflict
            title: Message id in use
            status: 409
            detail: This id was used for a different message. Use a new id.
            outcome: conflict
            retryable: false
            messageId: e-1
    TooLarge:
      description: Over a limit of the gateway or of the broker. `detail` names it.
      headers:
        Confirmgate-Outcome: {$ref: '#/components/headers/Outcome'}
        Message-Id: {$ref: '#/components/headers/MessageId'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            type: urn:confirmgate:outcome:too-large
            title: Too large
            status: 413
            detail: The body is over the limit of 1048576 bytes.
            outcome: too-large
            retryable: false
    Unroutable:
      description: The broker returned the message because no queue matched.
      headers:
        Confirmgate-Outcome: {$ref: '#/components/headers/Outcome'}
        Message-Id: {$ref: '#/components/headers/MessageId'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          examples:
            message:
              value:
                type: urn:confirmgate:outcome:unroutable
                title: No queue matched
                status: 422
                detail: No queue is bound for this routing key. Fix the key or add a binding.
                outcome: unroutable
                retryable: false
                messageId: e-1
                exchange: orders.events
                routingKey: invoice.created
                replyCode: 312
                replyText: NO_ROUTE
            batch:
              value:
                type: urn:confirmgate:outcome:unroutable
                title: No queue matched
                status: 422
                detail: 1 of 2 items are not confirmed; see results.
                outcome: unroutable
                retryable: false
                results:
                  - {status: 202, outcome: confirmed, messageId: e-1, duplicate: false}
                  - {status: 422, outcome: unroutable, messageId: e-2, retryable: false, detail: No queue is bound.}
    RateLimited:
      description: The client is over its rate. Nothing was sent, and a batch is refused whole.
      headers:
        Confirmgate-Outcome: {$ref: '#/components/headers/Outcome'}
        Message-Id: {$ref: '#/components/headers/MessageId'}
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            type: urn:confirmgate:outcome:rate-limited
            title: Over the rate limit
            status: 429
            detail: The client orders is over its rate. Nothing was sent. Retry in 1 s.
            outcome: rate-limited
            retryable: true
            messageId: e-1
    Nacked:
      description: A queue refused the message. Other queues may hold it.
      headers:
        Confirmgate-Outcome: {$ref: '#/components/headers/Outcome'}
        Message-Id: {$ref: '#/components/headers/MessageId'}
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            type: urn:confirmgate:outcome:nacked
            title: Refused by a queue
            status: 502
            detail: A queue refused the message; other queues may hold it. Retry with the same id.
            outcome: nacked
            retryable: true
            messageId: e-1
    NotSent:
      description: No queue has the message from this attempt, and none ever will.
      headers:
        Confirmgate-Outcome: {$ref: '#/components/headers/Outcome'}
        Message-Id: {$ref: '#/components/headers/MessageId'}
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            type: urn:confirmgate:outcome:not-sent
            title: Not sent
            status: 503
            detail: There is no connection to the broker. Retry later.
            outcome: not-sent
            retryable: true
            messageId: e-1
            reason: broker-unavailable
    Unknown:
      description: The message may have been written, and its deadline passed or its channel was lost.
      headers:
        Confirmgate-Outcome: {$ref: '#/components/headers/Outcome'}
        Message-Id: {$ref: '#/components/headers/MessageId'}
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            type: urn:confirmgate:outcome:unknown
            title: Outcome unknown
            status: 504
            detail: No confirm came in time; a queue may hold the message. Retry with the same id.
            outcome: unknown
            retryable: true
            messageId: e-1

  schemas:
    ShortString: {type: string, maxLength: 255, description: At most 255 bytes of UTF-8.}
    MessageId: {type: string, minLength: 1, maxLength: 255, description: At most 255 bytes of UTF-8.}
    Priority: {type: integer, minimum: 0, maximum: 255}
    Ttl:
      type: integer
      format: int64
      minimum: 1
      maximum: 315360000000
      description: Milliseconds that the message may wait in a queue.
    Headers:
      type: object
      description: Strings, 64-bit integers, finite doubles, booleans, null, and lists and tables of those.
    Outcome:
      type: string
      enum:
        - confirmed
        - unroutable
        - nacked
        - unknown
        - not-sent
        - rate-limited
        - exchange-not-found
        - forbidden
        - unauthenticated
        - conflict
        - invalid
        - too-large
    Reason:
      type: string
      description: Why a message was `not-sent`.
      enum: [overloaded, broker-unavailable, broker-blocked, shutting-down, topology-incomplete, slow-upload]
    Confirmation:
      type: object
      description: Has `messageId` and `duplicate`, or for a batch of CloudEvents `results`.
      additionalProperties: true
      required: [outcome]
      properties:
        outcome: {$ref: '#/components/schemas/Outcome'}
        messageId: {$ref: '#/components/schemas/MessageId'}
        duplicate: {type: boolean, description: An earlier attempt delivered it; this one published nothing.}
        results:
          type: array
          items: {$ref: '#/components/schemas/Result'}
      if: {required: [results]}
      else: {required: [messageId, duplicate]}
    BatchConfirmation:
      type: object
      additionalProperties: true
      required: [outcome, results]
      properties:
        outcome: {$ref: '#/components/schemas/Outcome'}
        results:
          type: array
          items: {$ref: '#/components/schemas/Result'}
    Result:
      type: object
      description: The verdict on one item of a batch.
      additionalProperties: true
      required: [status, outcome, messageId]
      properties:
        status: {type: integer}
        outcome: {$ref: '#/components/schemas/Outcome'}
        messageId: {$ref: '#/components/schemas/MessageId'}
        duplicate: {type: boolean}
        retryable: {type: boolean}
        detail: {type: string}
        reason: {$ref: '#/components/schemas/Reason'}
        exchange: {type: string}
        routingKey: {type: string}
        replyCode: {type: integer, description: The broker's code for an `unroutable` message.}
        replyText: {type: string}
        parked: {type: boolean, description: Whether the park exchange took a copy of an `unroutable` message.}
      if: {properties: {status: {const: 202}}}
      then: {required: [duplicate]}
      else: {required: [retryable, detail]}
    Problem:
      type: object
      description: Problem details (RFC 9457). Each status has the `outcome` and `retryable` that its examples show.
      additionalProperties: true
      required: [type, title, status, detail, outcome, retryable]
      properties:
        type: {type: string, pattern: '^urn:confirmgate:outcome:'}
        title: {type: string}
        status: {type: integer}
        detail: {type: string, description: The cause and what to do next. Its wording may change.}
        outcome: {$ref: '#/components/schemas/Outcome'}
        retryable: {type: boolean, description: False when something must be fixed first.}
        messageId: {$ref: '#/components/schemas/MessageId'}
        reason: {$ref: '#/components/schemas/Reason'}
        exchange: {type: string}
        routingKey: {type: string}
        replyCode: {type: integer, description: The broker's code for an `unroutable` message.}
        replyText: {type: string}
        parked: {type: boolean, description: Whether the park exchange took a copy of an `unroutable` message.}
        results:
          type: array
          description: For a batch that was not refused whole.
          items: {$ref: '#/components/schemas/Result'}
        item: {type: integer, minimum: 0, description: The index of the item for which a batch was refused whole.}
        schema: {type: string, description: 'On a 400, the name of the JSON Schema that the body failed.'}
        errors:
          type: array
          description: Where the body failed `schema`.
          maxItems: 10
          items: {$ref: '#/components/schemas/Violation'}
      if: {required: [results]}
      else:
        if: {properties: {status: {const: 422}}}
        then: {required: [messageId, exchange, routingKey, replyCode, replyText]}
        else:
          if: {properties: {status: {const: 503}}}
          then: {required: [reason]}
    Violation:
      type: object
      additionalProperties: true
      required: [pointer, detail]
      properties:
        pointer: {type: string, description: A JSON Pointer into the body.}
        detail: {type: string}
    Batch:
      type: object
      required: [messages]
      additionalProperties: false
      properties:
        messages:
          type: array
          minItems: 1
          items: {$ref: '#/components/schemas/BatchItem'}
    BatchItem:
      type: object
      description: Has exactly one of `exchange` and `queue`, and exactly one of `json`, `text` and `base64`.
      additionalProperties: false
      properties:
        exchange: {$ref: '#/components/schemas/ShortString'}
        queue: {$ref: '#/components/schemas/ShortString'}
        routingKey: {$ref: '#/components/schemas/ShortString'}
        json: {description: Any JSON value. Its source bytes are the body.}
        text: {type: string, description: Sent as UTF-8.}
        base64: {type: string, contentEncoding: base64}
        messageId: {$ref: '#/components/schemas/MessageId'}
        contentType: {$ref: '#/components/schemas/ShortString'}
        contentEncoding: {$ref: '#/components/schemas/ShortString'}
        type: {$ref: '#/components/schemas/ShortString'}
        correlationId: {$ref: '#/components/schemas/ShortString'}
        replyTo: {$ref: '#/components/schemas/ShortString'}
        appId: {$ref: '#/components/schemas/ShortString'}
        priority: {$ref: '#/components/schemas/Priority'}
        ttlMs: {$ref: '#/components/schemas/Ttl'}
        persistent: {type: boolean, description: True when absent.}
        republish: {type: boolean, description: 'When absent, as the query says.'}
        headers: {$ref: '#/components/schemas/Headers'}
    CloudEvent:
      type: object
      description: A CloudEvents 1.0 event in the JSON format. It travels untouched.
      required: [specversion, id, source, type]
      properties:
        specversion: {type: string, const: '1.0'}
        id: {$ref: '#/components/schemas/MessageId'}
        source: {type: string, minLength: 1}
        type: {$ref: '#/components/schemas/ShortString'}
    PluginRequest:
      type: object
      description: Other top-level keys are ignored.
      required: [routing_key, payload, payload_encoding]
      properties:
        routing_key: {$ref: '#/components/schemas/ShortString'}
        payload: {type: string}
        payload_encoding: {type: string, enum: [string, base64]}
        properties:
          type: object
          description: AMQP properties under their snake_case names, such as `content_type`, `delivery_mode` and `headers`.
    PluginAnswer:
      type: object
      additionalProperties: true
      required: [routed]
      properties:
        routed: {type: boolean}
    PluginError:
      type: object
      additionalProperties: true
      required: [error, reason]
      properties:
        error: {type: string}
        reason: {type: string}
