# See docs/how-to/deploy.md. The passwords come from .env and have no defaults.
name: nightdesk

x-nightdesk: &nightdesk
  build: .
  init: true
  restart: unless-stopped
  user: "${NIGHTDESK_UID:-1000}:${NIGHTDESK_GID:-1000}"
  # A model that is served on this machine is at host.docker.internal; localhost is the container itself.
  extra_hosts: ["host.docker.internal:host-gateway"]
  env_file:
    - path: .env
      required: false
  environment: &environment
    NIGHTDESK_HOME: /workspace
    NIGHTDESK_DATABASE_URL: postgresql://nightdesk:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/nightdesk
    NIGHTDESK_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    NIGHTDESK_SEARXNG_URL: http://searxng:8080
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-health: &health
  interval: 30s
  timeout: 15s
  start_period: 60s
  start_interval: 2s

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    command: ["postgres", "-c", "max_connections=300"]
    environment:
      POSTGRES_USER: nightdesk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      <<: *health
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "nightdesk"]

  redis:
    image: redis:8
    restart: unless-stopped
    # It carries only reminders, so it keeps nothing.
    command: ["redis-server", "--save", "", "--requirepass", "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      <<: *health
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]

  searxng:
    image: searxng/searxng:latest
    restart: unless-stopped
    environment:
      SEARXNG_SECRET: ${SEARXNG_SECRET:?set it in .env}
    volumes: ["./deploy/searxng.yml:/etc/searxng/settings.yml:ro"]
    healthcheck:
      <<: *health
      test: ["CMD", "wget", "-q", "--spider", "http://localhost:8080/healthz"]

  migrate:
    <<: *nightdesk
    command: ["migrate"]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  scheduler:
    <<: *nightdesk
    command: ["scheduler"]
    volumes:
      - &memory
        type: bind
        source: ./memory
        target: /workspace/memory
        bind: {create_host_path: false}  # Docker would make it root's
    healthcheck:
      <<: *health
      test: ["CMD", "nightdesk", "health", "scheduler"]

  worker:
    <<: *nightdesk
    command: ["worker"]
    stop_grace_period: 200s  # open model calls end first; keep it above NIGHTDESK_MODEL_TIMEOUT
    volumes: ["models:/cache"]
    healthcheck:
      <<: *health
      test: ["CMD", "nightdesk", "health", "worker"]

  web:
    <<: *nightdesk
    command: ["web"]
    environment:
      <<: *environment
      NIGHTDESK_WEB_ADDRESS: 0.0.0.0
      NIGHTDESK_WEB_PORT: ${NIGHTDESK_WEB_PORT:-8484}
      NIGHTDESK_FLOWER_PORT: "5555"
    ports: ["127.0.0.1:${NIGHTDESK_WEB_PORT:-8484}:${NIGHTDESK_WEB_PORT:-8484}"]
    volumes: [*memory, "models:/cache", "web:/workspace/.nightdesk"]  # the last keeps the generated token
    healthcheck:
      <<: *health
      test:
        - CMD
        - python
        - -c
        - import os, http.client as h; c = h.HTTPConnection('127.0.0.1', int(os.environ['NIGHTDESK_WEB_PORT'])); c.request('GET', '/health'); assert c.getresponse().status == 200

  flower:
    <<: *nightdesk
    command: ["flower"]
    environment:
      <<: *environment
      NIGHTDESK_FLOWER_ADDRESS: 0.0.0.0
      NIGHTDESK_FLOWER_PORT: "5555"
      NIGHTDESK_FLOWER_PASSWORD: ${NIGHTDESK_FLOWER_PASSWORD:?set it in .env}
    ports: ["127.0.0.1:5555:5555"]
    healthcheck:
      <<: *health
      test:
        - CMD
        - python
        - -c
        - import os, http.client as h; c = h.HTTPConnection('127.0.0.1', int(os.environ['NIGHTDESK_FLOWER_PORT'])); c.request('GET', '/healthcheck'); assert c.getresponse().status == 200

volumes:
  postgres:
  models:
  web:
