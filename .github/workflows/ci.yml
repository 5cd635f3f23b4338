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
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        node: ['20.19', 'lts/*']
    services:
      eventstore:
        image: docker.eventstore.com/eventstore/eventstoredb-ee:24.10.4
        env:
          EVENTSTORE_INSECURE: 'true'
          EVENTSTORE_TELEMETRY_OPTOUT: 'true'
        ports: ['127.0.0.1:2113:2113']
        options: >-
          --health-cmd "curl --fail --silent http://127.0.0.1:2113/health/live"
          --health-interval 5s
          --health-retries 24
    env:
      LEDGER_TEST_ESDB_URL: esdb://127.0.0.1:2113?tls=false
      LEDGER_TEST_REQUIRE: postgres,esdb
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: bash .ci/run

  compose:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Make throwaway secrets
        run: |
          mkdir -p data/compose
          openssl genpkey -algorithm ed25519 -out data/compose/signing-key
          chmod 644 data/compose/signing-key
          printf '%s=%s\n' LEDGER_TOKEN "$(openssl rand -hex 32)" POSTGRES_PASSWORD "$(openssl rand -hex 32)" > .env
      - name: Build the image, and wait until every replica is ready on both stores
        run: docker compose --profile postgres up --wait --wait-timeout 300
      - if: failure()
        run: docker compose --profile postgres logs
