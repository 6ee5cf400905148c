# PostgreSQL, Redis, a separate worker and one beat. See docs/running.md.
x-annotate: &annotate
  build: .
  restart: unless-stopped
  environment:
    ANNOTATE_SECRET_KEY: ${ANNOTATE_SECRET_KEY:?set it to a long random text}
    ANNOTATE_URL: ${ANNOTATE_URL:-http://localhost:8000}
    ANNOTATE_TIME_ZONE: ${ANNOTATE_TIME_ZONE:-UTC}
    DATABASE_URL: postgres://annotate:${POSTGRES_PASSWORD:?set it to random letters and digits}@postgres/annotate
    REDIS_URL: redis://redis:6379/0

services:
  web:
    <<: *annotate
    command: annotate serve --host 0.0.0.0
    ports:
      - 127.0.0.1:8000:8000
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://localhost:8000/sign-in/')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *annotate
    command: celery --app annotate worker --concurrency 2
    depends_on:
      web: { condition: service_healthy } # It has migrated the database by then.

  beat:
    <<: *annotate
    command: celery --app annotate beat
    depends_on:
      web: { condition: service_healthy }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: annotate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to random letters and digits}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, localhost, --username, annotate]
      interval: 5s

  redis: # It holds only messages and rate limits, so it needs no volume.
    image: redis:7
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  postgres:
