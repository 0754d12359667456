# A team's server. Its settings go in a file called .env: see docs/deploying.md.
name: stanceloop

x-stanceloop: &stanceloop
  build:
    context: .
    args: [PIP_EXTRA_INDEX_URL]
  init: true
  restart: unless-stopped
  logging: &rotated
    driver: local
  env_file:
    - path: .env
      required: false
  environment:
    STANCELOOP_URL: ${STANCELOOP_URL:?give the address that people will open}
    SECRET_KEY: ${SECRET_KEY:?make one with openssl rand -hex 32}
    DATABASE_URL: postgres://stanceloop:${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}@postgres:5432/stanceloop
    REDIS_URL: redis://redis:6379/0
    STANCELOOP_LOG_LEVEL: ${STANCELOOP_LOG_LEVEL:-info}
  volumes:
    - cache:/cache
  # The web server migrates the database before it listens.
  depends_on:
    web:
      condition: service_healthy

services:
  web:
    <<: *stanceloop
    command: [web, --bind, "0.0.0.0:8000"]
    ports:
      - 127.0.0.1:${PORT:-8000}:8000
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy
    # Not /health/, which fails until the workers that wait for this one have started.
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8000))"]
      interval: 10s
      start_period: 10m

  quick:
    <<: *stanceloop
    command: [worker, quick]

  bulk:
    <<: *stanceloop
    command: [worker, bulk]

  beat:
    <<: *stanceloop
    command: [beat]

  postgres:
    image: postgres:15
    restart: unless-stopped
    logging: *rotated
    shm_size: 256mb
    environment:
      POSTGRES_USER: stanceloop
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    volumes:
      - postgres:/var/lib/postgresql/data
    # Over TCP, because the image's first start listens on a socket alone and then restarts.
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, stanceloop]
      interval: 5s
      start_period: 2m

  # It keeps nothing on disk: a job whose message is lost is sent again.
  redis:
    image: redis:7.2
    command: [redis-server, --save, ""]
    restart: unless-stopped
    logging: *rotated
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  cache:
  postgres:
