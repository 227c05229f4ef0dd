# Copy deploy/example.env to .env and fill it in. See docs/guides/hosting.md.
x-commons: &commons
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://commons:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/commons
    REDIS_URL: redis://redis:6379
    SERVER_SIM_SECRET_KEY: ${SERVER_SIM_SECRET_KEY:?set it in .env}
    SERVER_SIM_PUBLIC_URL: ${SERVER_SIM_PUBLIC_URL:?set it in .env}
    SERVER_SIM_INTERNAL_URL: http://web:8000
    SERVER_SIM_ALLOWED_HOSTS: web,${SERVER_SIM_ALLOWED_HOSTS:-}
    SERVER_SIM_PLUGINS: ${SERVER_SIM_PLUGINS:-}
    # Caddy is on Docker's network, and a proxy on the host arrives from its gateway.
    SERVER_SIM_TRUSTED_PROXIES: ${SERVER_SIM_TRUSTED_PROXIES:-127.0.0.1,172.16.0.0/12,192.168.0.0/16}
    SERVER_SIM_KEEP_VISITORS_DAYS: ${SERVER_SIM_KEEP_VISITORS_DAYS:-180}
    SERVER_SIM_LOG_FORMAT: ${SERVER_SIM_LOG_FORMAT:-json}
    SERVER_SIM_LOG_LEVEL: ${SERVER_SIM_LOG_LEVEL:-info}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local
  depends_on:
    prepare: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

services:
  prepare:
    <<: *commons
    command: [server-sim, prepare]
    restart: "no"
    # `restore --replace` keeps here what it replaces.
    volumes: ["backups:/data"]
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *commons
    command: [server-sim, web, --host, 0.0.0.0, --port, "8000", --processes, "${WEB_PROCESSES:-2}"]
    ports: ["${LISTEN:-127.0.0.1:8000}:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      timeout: 5s
      start_period: 60s

  short-worker:
    <<: *commons
    command: [server-sim, worker, --queue, short]
    healthcheck:
      test: [CMD-SHELL, "find $$SERVER_SIM_DATA_DIR/short.alive -mmin -1 | grep -q ."]
      interval: 15s
      start_period: 60s

  long-worker:
    <<: *commons
    command: [server-sim, worker, --queue, long]
    deploy:
      replicas: ${LONG_WORKERS:-2}
    healthcheck:
      test: [CMD-SHELL, "find $$SERVER_SIM_DATA_DIR/long.alive -mmin -1 | grep -q ."]
      interval: 15s
      start_period: 60s

  # It starts only with COMPOSE_PROFILES=https.
  caddy:
    profiles: [https]
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      SERVER_SIM_PUBLIC_URL: ${SERVER_SIM_PUBLIC_URL:?set it in .env}
    volumes: ["./deploy/Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    logging:
      driver: local
    depends_on: [web]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: commons
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # By TCP, since the image first starts a temporary server on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, commons]
      interval: 5s
      start_period: 30s

  # It holds nothing that must be kept: the database is the truth.
  redis:
    image: redis:7.2
    restart: unless-stopped
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s

volumes:
  postgres:
  backups:
  certificates:
