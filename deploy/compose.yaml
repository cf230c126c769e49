# Handoff on PostgreSQL, behind Caddy for TLS. docs/operate/deploy.md says what to put in .env.
# .env may also set HANDOFF_WORKERS, and HANDOFF_SUBNET if the default is taken. Other settings go in gateway.env.
# PostgreSQL holds packets as plain text, so put its volume on an encrypted disk.
name: handoff

services:
  gateway:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      HANDOFF_PUBLIC_URL: https://${HANDOFF_DOMAIN:?Set HANDOFF_DOMAIN in .env}
      HANDOFF_DATABASE_URL: postgresql://handoff@database/handoff
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
      HANDOFF_ENCRYPTION_KEY: ${HANDOFF_ENCRYPTION_KEY:?Set HANDOFF_ENCRYPTION_KEY in .env}
      HANDOFF_TRUSTED_PROXIES: ${HANDOFF_SUBNET:-172.30.84.0/24}
      HANDOFF_WORKERS: ${HANDOFF_WORKERS:-2}
    env_file:
      - path: gateway.env
        required: false
    volumes:
      - home:/data
    networks: [front, back]
    depends_on:
      database:
        condition: service_healthy
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: handoff
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    networks: [back]
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens on its socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=handoff]
      interval: 5s
      retries: 12
    shm_size: 256m
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  proxy:
    image: caddy:2
    environment:
      HANDOFF_DOMAIN: ${HANDOFF_DOMAIN:?Set HANDOFF_DOMAIN in .env}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks: [front]
    depends_on: [gateway]
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

networks:
  front:
    ipam:
      config:
        - subnet: ${HANDOFF_SUBNET:-172.30.84.0/24}
  back:
    internal: true

volumes:
  home:
  database:
  certificates:
