#!/bin/sh
# Publishes a JSON file, retrying under one id. Needs curl 7.76 or later.
#   examples/publish.sh URL FILE [ID]        CONFIRMGATE_KEY holds the API key, if one is needed.
set -eu
url=$1 file=$2
id=${3:-$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')}

# --retry repeats 429, 502, 503 and 504 after Retry-After; only our own Idempotency-Key makes that safe.
# --fail-with-body turns a refusal into a non-zero exit. --data-binary, unlike -d, keeps newlines.
curl --silent --show-error --fail-with-body --write-out '\n' \
  --retry 10 --retry-connrefused --max-time 30 \
  --header "Idempotency-Key: $id" \
  --header 'Content-Type: application/json' \
  ${CONFIRMGATE_KEY:+--header "Authorization: Bearer $CONFIRMGATE_KEY"} \
  --data-binary "@$file" "$url" ||
  { echo "not confirmed; send it again under the id $id" >&2 && exit 1; }
