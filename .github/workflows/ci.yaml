name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchain
      - run: .ci/run

  image:
    name: image (${{ matrix.dockerfile }})
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        dockerfile: [Dockerfile, Dockerfile.native]
    steps:
      - uses: actions/checkout@v4

      # Under the name in compose.yaml, which then runs it with a read-only root.
      - name: Build the image
        run: docker build --file ${{ matrix.dockerfile }} --tag confirmgate:0.2.0 .

      - name: Publish a message through it
        run: |
          docker compose up --detach --no-build
          trap 'docker compose logs gateway; docker compose down' EXIT
          await() { curl --fail --silent --show-error --retry 60 --retry-delay 2 --retry-all-errors "$1"; }
          await http://127.0.0.1:9000/q/health/ready
          curl --fail-with-body --data hello 'http://127.0.0.1:8080/v1/exchanges/orders.events/messages?routingKey=order.created'
          await http://127.0.0.1:9090/api/v1/rules | grep ConfirmgateBrokerLost
          await http://127.0.0.1:3000/api/health

      - if: matrix.dockerfile == 'Dockerfile.native'
        uses: ./.github/actions/toolchain

      - name: Run the packaged tests on the native executable
        if: matrix.dockerfile == 'Dockerfile.native'
        run: |
          docker cp "$(docker create confirmgate:0.2.0):/app/confirmgate" "$RUNNER_TEMP/confirmgate"
          RABBITMQ_VERSION=4.2 scripts/test --all -Dgateway.binary="$RUNNER_TEMP/confirmgate"
