// Makes one call with the generated Go client. GeneratedClientsIT describes the arguments and the output.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"os"

	gate "github.com/GIT_USER_ID/GIT_REPO_ID"
)

type object = map[string]any

func main() {
	url, key, call, exchange, queue := os.Args[1], os.Args[2], os.Args[3], os.Args[4], os.Args[5]
	config := gate.NewConfiguration()
	config.Servers = gate.ServerConfigurations{{URL: url}}
	api := gate.NewAPIClient(config).PublishingAPI
	ctx := context.WithValue(context.Background(), gate.ContextAccessToken, key)

	order := object{"note": `é <&> "☃"`, "amount": 199.5, "lines": []any{1, object{"gift": true}}, "coupon": nil, "extras": object{}}
	headers := object{"tenant": "a&b=c +é%", "retries": 3, "ratio": 0.5, "urgent": true, "tags": []any{"a", 1}}
	headersText, _ := json.Marshal(headers)
	events := []any{object{"id": "e-1", "kind": "created", "coupon": nil}, object{"id": 2, "kind": "paid"}}
	text := gate.PtrString
	batch := gate.Batch{Messages: []gate.BatchItem{
		{Exchange: &exchange, RoutingKey: text("created"), MessageId: text("b-1"), Json: order, Headers: headers, Persistent: gate.PtrBool(false)},
		{Queue: &queue, MessageId: text("b-2"), Base64: text("AP+A"), ContentType: text("image/png")},
		{Queue: &queue, MessageId: text("b-3"), Text: text("héllo")},
	}}

	switch call {
	case "message":
		showOne(api.PublishToExchange(ctx, exchange).RoutingKey("a b+é").IdempotencyKey("m-1").Headers(string(headersText)).
			Priority(0).TtlMs(315360000000).Persistent(false).Republish(false).Body(order).Execute())
	case "no-options":
		showOne(api.PublishToQueue(ctx, queue).Body(order).Execute())
	case "bytes":
		showOne(api.PublishToQueue(ctx, queue).Body([]byte{0x00, 0xff, 0x80}).Execute())
	case "batch":
		showMany(api.PublishBatch(ctx).Batch(batch).Execute())
	case "batch-again":
		showMany(api.PublishBatch(ctx).Batch(batch).Republish(true).Execute())
	case "events":
		showMany(api.PublishEventsToExchange(ctx, exchange).RequestBody(events).
			MessageIdFrom("/id").RoutingKeyFrom("/kind").Headers(string(headersText)).Execute())
	case "queue-events":
		showMany(api.PublishEventsToQueue(ctx, queue).RequestBody(events).MessageIdFrom("/id").Execute())
	default:
		log.Fatal("no such call: ", call)
	}
}

func showOne(answer *gate.Confirmation, _ *http.Response, err error) {
	if err != nil {
		showProblem(err)
		return
	}
	show(answer.Outcome, answer.MessageId, answer.Duplicate)
}

func showMany(answer *gate.BatchConfirmation, _ *http.Response, err error) {
	if err != nil {
		showProblem(err)
		return
	}
	show(answer.Outcome)
	showResults(answer.Results)
}

func showProblem(err error) {
	var failure *gate.GenericOpenAPIError
	if !errors.As(err, &failure) || failure.Model() == nil {
		log.Fatal(err)
	}
	problem := failure.Model().(gate.Problem)
	show(problem.Status, problem.Outcome, problem.Retryable, problem.MessageId)
	showResults(problem.Results)
}

func showResults(results []gate.Result) {
	for _, result := range results {
		show(result.Status, result.Outcome, result.MessageId, result.Duplicate, result.Retryable)
	}
}

func show(values ...any) {
	if err := json.NewEncoder(os.Stdout).Encode(values); err != nil {
		log.Fatal(err)
	}
}
