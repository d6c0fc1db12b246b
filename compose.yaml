# Untested: no container engine was at hand. See docs/deployment.md.
#   POSTGRES_PASSWORD=... docker compose up --build
x-environment: &environment
  WELLKEPT_URL: postgresql://wellkept@postgres/wellkept
  PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password for PostgreSQL}
  WELLKEPT_REDIS: redis://redis:6379/0
  # These are passed on if they are set.
  WELLKEPT_MODEL:
  ANTHROPIC_API_KEY:
  OPENAI_API_KEY:
  OPENAI_BASE_URL:

x-wellkept: &wellkept
  build: .
  restart: unless-stopped
  stop_grace_period: 40s
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  server:
    <<: *wellkept
    environment:
      <<: *environment
      WELLKEPT_BACKGROUND_JOBS: "false"
      WELLKEPT_ALLOWED_HOSTS:
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *wellkept
    environment: *environment
    command: [worker]

  postgres:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    environment:
      POSTGRES_USER: wellkept
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, wellkept]
      interval: 3s
      retries: 20

  redis:
    image: redis:7
    restart: unless-stopped
    # Nothing durable lives here, and nothing erased should come back from a snapshot.
    command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]

volumes:
  postgres:
