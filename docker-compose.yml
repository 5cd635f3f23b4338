# Two replicas on one store, on one machine. Make the secrets once:
#
#   mkdir -p data/compose && chmod 700 data/compose
#   openssl genpkey -algorithm ed25519 -out data/compose/signing-key
#   chmod 644 data/compose/signing-key
#   (umask 077; echo "LEDGER_TOKEN=$(openssl rand -hex 32)" >> .env)
#
# Compose mounts the key with its owner and mode, so the container's user (1000) needs that 644.
# The directory is what keeps the machine's other users out.
#
# On KurrentDB, with HTTP on 7420 and 7430, and gRPC on 7421 and 7431:
#
#   docker compose up --wait
#
# On PostgreSQL, with HTTP on 7440 and 7450, and gRPC on 7441 and 7451:
#
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 32)" >> .env
#   docker compose --profile postgres up --wait postgres-ledger-1 postgres-ledger-2
name: approval-ledger

x-settings: &settings
  LEDGER_TOKEN: ${LEDGER_TOKEN:?put a root token of at least 32 characters in .env}
  LEDGER_TOKEN_PREVIOUS: ${LEDGER_TOKEN_PREVIOUS:-}
  LEDGER_SIGNING_KEY_FILE: /run/secrets/signing-key
  LEDGER_PLAINTEXT_PROTECTED_BY: private-network

x-replica: &replica
  build: .
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  secrets: [signing-key]
  networks: [default, store]
  healthcheck:
    test:
      - CMD
      - node
      - --eval
      - "fetch('http://127.0.0.1:7420/readyz').then((answer) => process.exit(answer.ok ? 0 : 1))"
    interval: 5s
    timeout: 5s
    start_period: 60s

x-kurrentdb-replica: &kurrentdb-replica
  <<: *replica
  environment:
    <<: *settings
    LEDGER_STORE: kurrentdb://kurrentdb:2113?tls=false
  depends_on:
    kurrentdb: { condition: service_healthy }

x-postgres-replica: &postgres-replica
  <<: *replica
  profiles: [postgres]
  environment:
    <<: *settings
    LEDGER_STORE: postgres://ledger:${POSTGRES_PASSWORD:-}@postgres:5432/ledger
  depends_on:
    postgres: { condition: service_healthy }

services:
  # It has no TLS and no users here, so it publishes no port and is on the internal network only.
  kurrentdb:
    image: docker.kurrent.io/kurrent-lts/kurrentdb:26.0.3
    restart: unless-stopped
    environment:
      KURRENTDB_INSECURE: 'true'
      KURRENTDB_TELEMETRY_OPTOUT: 'true'
    networks: [store]
    volumes: ['kurrentdb:/var/lib/kurrentdb']
    healthcheck:
      test: [CMD, curl, --fail, --silent, 'http://127.0.0.1:2113/health/live']
      interval: 5s
      timeout: 5s
      start_period: 60s

  ledger-1:
    <<: *kurrentdb-replica
    ports: ['127.0.0.1:7420:7420', '127.0.0.1:7421:7421']
    volumes: ['ledger-1:/data']

  ledger-2:
    <<: *kurrentdb-replica
    ports: ['127.0.0.1:7430:7420', '127.0.0.1:7431:7421']
    volumes: ['ledger-2:/data']

  postgres:
    image: postgres:17-bookworm
    profiles: [postgres]
    restart: unless-stopped
    environment:
      POSTGRES_USER: ledger
      # The image refuses an empty one. A `:?` here would demand it without the profile too.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    networks: [store]
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      # Over TCP, as the server that sets up the database listens on a Unix socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=ledger]
      interval: 5s
      timeout: 5s
      start_period: 60s

  postgres-ledger-1:
    <<: *postgres-replica
    ports: ['127.0.0.1:7440:7420', '127.0.0.1:7441:7421']
    volumes: ['postgres-ledger-1:/data']

  postgres-ledger-2:
    <<: *postgres-replica
    ports: ['127.0.0.1:7450:7420', '127.0.0.1:7451:7421']
    volumes: ['postgres-ledger-2:/data']

networks:
  store: { internal: true }

secrets:
  signing-key: { file: ./data/compose/signing-key }

volumes:
  kurrentdb:
  ledger-1:
  ledger-2:
  postgres:
  postgres-ledger-1:
  postgres-ledger-2:
