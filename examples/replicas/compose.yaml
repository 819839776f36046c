# Two replicas of the gate, with one PostgreSQL and one approver. Run ./setup.sh first.
name: oked-openshell

x-oked: &oked
  build: ../..
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-gate: &gate
  <<: *oked
  environment:
    OKED_OPENSHELL_ENV: /run/secrets/gate.env
    NODE_EXTRA_CA_CERTS: /run/secrets/ca.crt
  secrets: [gate.env, ca.crt, server.pem, gateway.pem]
  volumes:
    - ./gate.yaml:/etc/oked-openshell/oked-openshell.yaml:ro
    # Where a large streamed body waits for its verdict.
    - /tmp
  networks: [default, database]
  depends_on:
    postgres: { condition: service_healthy }
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:9464/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
    interval: 5s

services:
  gate-1: *gate
  gate-2: *gate

  approver:
    <<: *oked
    command: [approver]
    environment:
      OKED_OPENSHELL_ENV: /run/secrets/approver.env
    secrets: [approver.env]
    volumes:
      - ./approver.yaml:/etc/oked-openshell/oked-openshell.yaml:ro
      - approver:/home/node/.local/state
    tmpfs: [/tmp]
    ports: ["127.0.0.1:50053:50053"]

  proxy:
    image: haproxy:lts
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    secrets: [server.pem]
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    ports: ["127.0.0.1:50052:50052"]
    depends_on: [gate-1, gate-2, approver]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: oked
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres-password
    secrets: [postgres-password]
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [database]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=oked]
      interval: 2s
      retries: 30

networks:
  database: { internal: true }

volumes:
  approver:
  postgres:

secrets:
  approver.env: { file: secrets/approver.env }
  ca.crt: { file: secrets/ca.crt }
  gate.env: { file: secrets/gate.env }
  gateway.pem: { file: secrets/gateway.pem }
  postgres-password: { file: secrets/postgres-password }
  server.pem: { file: secrets/server.pem }
