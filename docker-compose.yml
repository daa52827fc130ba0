# Two proxies, two learners, the dashboard and Redis. See docs/production.md.
# It reads SITE_URL, REDIS_PASSWORD and any FOOTPATH_* setting from a file named .env beside it.
name: footpath

x-environment: &environment
  FOOTPATH_REDIS: "redis://:${REDIS_PASSWORD:?put it in .env}@redis:6379/0"

x-proxy-environment: &proxy-environment
  <<: *environment
  FOOTPATH_ROLES: proxy

# The health check is the image's own, which looks at the roles.
x-footpath: &footpath
  build: .
  command: [serve, "${SITE_URL:?put it in .env}"]
  env_file: [{path: .env, required: false}]
  extra_hosts: ["host.docker.internal:host-gateway"]
  depends_on:
    redis: {condition: service_healthy}
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

services:
  # Each proxy has its own volume, for the reports that wait while Redis is away.
  proxy-1:
    <<: *footpath
    environment: *proxy-environment
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["proxy-1:/data"]

  proxy-2:
    <<: *footpath
    environment: *proxy-environment
    ports: ["127.0.0.1:8082:8080"]
    volumes: ["proxy-2:/data"]

  # One is active, and the other takes over if it stops.
  learner:
    <<: *footpath
    environment: {<<: *environment, FOOTPATH_ROLES: learner}
    deploy: {replicas: 2}

  dashboard:
    <<: *footpath
    environment: {<<: *environment, FOOTPATH_ROLES: dashboard}
    ports: ["127.0.0.1:8081:8081"]
    volumes: ["dashboard:/data"]

  redis:
    image: redis:7.4-alpine
    command:
      [redis-server, --bind, 0.0.0.0, --port, "6379", --dir, /data, --requirepass, "${REDIS_PASSWORD:?put it in .env}",
       --appendonly, "yes", --appendfsync, always, --save, "", --maxmemory-policy, noeviction]
    environment:
      REDISCLI_AUTH: "${REDIS_PASSWORD:?put it in .env}"
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s
      start_period: 5m
    restart: unless-stopped
    logging: {driver: local}
    volumes: ["redis:/data"]

volumes:
  proxy-1:
  proxy-2:
  dashboard:
  redis:
