# Web processes, a worker, one beat, PostgreSQL and Redis. See docs/operating/installation.md.
x-annotate: &annotate
  build: .
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  environment:
    ANNOTATE_SECRET_KEY: ${ANNOTATE_SECRET_KEY:?set it to 32 or more random characters}
    DATABASE_URL: postgres://annotate:${POSTGRES_PASSWORD:?set it to random letters and digits}@postgres:5432/annotate
    REDIS_URL: redis://redis:6379/0
    ANNOTATE_URL: ${ANNOTATE_URL:-http://localhost:8000}
    ANNOTATE_TIME_ZONE: ${ANNOTATE_TIME_ZONE:-UTC}
    # With no value, these are passed on if they are set.
    ANNOTATE_LOG_LEVEL:
    ANNOTATE_SWEEP_SECONDS:
    EMAIL_URL:
    ANNOTATE_MAIL_FROM:
    ANNOTATE_SECOND_FACTOR:
    ANNOTATE_IDLE_MINUTES:
    ANNOTATE_SESSION_HOURS:
    ANNOTATE_OIDC_URL:
    ANNOTATE_OIDC_CLIENT_ID:
    ANNOTATE_OIDC_SECRET:
    ANNOTATE_ENDPOINTS:
    ANNOTATE_ENDPOINT_KEYS:
    ANNOTATE_CALLS_AT_ONCE:
    ANNOTATE_CALL_SECONDS:
    HTTPS_PROXY:
    NO_PROXY:
    REQUESTS_CA_BUNDLE: # a path in the container, so mount the file
    SSL_CERT_FILE:

x-pulse: &pulse
  test: [CMD-SHELL, find pulse -mmin -3 | grep -q .]
  interval: 30s
  start_period: 60s

services:
  web:
    <<: *annotate
    command: annotate serve --host 0.0.0.0 --port 8000 --processes ${WEB_PROCESSES:-2}
    ports:
      - 127.0.0.1:8000:8000 # for the TLS proxy alone
    volumes:
      - backups:/backups
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health/ready/')
      interval: 10s
      timeout: 5s
      start_period: 60s

  worker:
    <<: *annotate
    command: annotate worker --processes 2 --pulse pulse
    healthcheck: *pulse

  beat:
    <<: *annotate
    command: annotate beat --pulse pulse
    healthcheck: *pulse

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: annotate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to random letters and digits}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, annotate]
      interval: 5s

  redis: # It holds only messages, which the sweeps make up for, so it saves nothing.
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s

volumes:
  postgres:
  backups:
