# docs/deployment.md says what to set and how to start it.
name: hramba

x-hramba: &hramba
  # The web service builds it, for all four.
  image: hramba
  pull_policy: never
  restart: unless-stopped
  environment:
    HRAMBA_BASE_URL: https://${HRAMBA_HOST:?name the portal's host in deploy/.env}
    HRAMBA_REPLAY_URL: https://replay.${HRAMBA_HOST}
    HRAMBA_DATABASE_URL: postgres://hramba:${POSTGRES_PASSWORD:?choose one in deploy/.env}@postgres/hramba
    HRAMBA_SEARCH_URL: http://elasticsearch:9200/hramba
    HRAMBA_BROKER_URL: redis://redis:6379/0
    HRAMBA_RDF_URL: http://rdf:7878
    HRAMBA_TRUSTED_PROXIES: 172.31.250.2/32
    HRAMBA_NAME: ${HRAMBA_NAME:-Hramba}
    HRAMBA_CONTACT: ${HRAMBA_CONTACT:-}
    HRAMBA_EMBEDDING_MODEL: ${HRAMBA_EMBEDDING_MODEL:-}
    # Chromium's own sandbox needs user namespaces, which Docker's default profile refuses.
    HRAMBA_CHROMIUM_SANDBOX: "off"
  volumes:
    - home:/var/lib/hramba
    - ${CRAWLS:-./crawls}:/crawls:ro
  depends_on:
    postgres:
      condition: service_healthy
    elasticsearch:
      condition: service_started
    redis:
      condition: service_started

services:
  web:
    <<: *hramba
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        EXTRAS: ${EXTRAS:-}
    command: [serve, --host, 0.0.0.0]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 2m
  worker:
    <<: *hramba
    command: [worker]
    shm_size: 1gb
    deploy:
      replicas: ${WORKERS:-2}
  scheduler:
    <<: *hramba
    command: [scheduler]
  rdf:
    <<: *hramba
    command: [rdf, --bind, "0.0.0.0:7878"]

  proxy:
    image: nginx:1.28
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      HRAMBA_HOST: ${HRAMBA_HOST}
      HRAMBA_UPSTREAM: web:8000 resolve
    volumes:
      - ./nginx.conf.template:/etc/nginx/templates/default.conf.template:ro
      - ./nginx-resolver.conf:/etc/nginx/conf.d/00-resolver.conf:ro
      - ${TLS_FOLDER:-./tls}:/etc/hramba/tls:ro
    networks:
      default:
        ipv4_address: 172.31.250.2
    depends_on: [web]
  postgres:
    image: postgres:15
    restart: unless-stopped
    shm_size: 1gb
    environment:
      POSTGRES_USER: hramba
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    command: [-c, max_connections=300]
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, hramba]
      interval: 5s
  elasticsearch:
    image: elasticsearch:8.15.5
    restart: unless-stopped
    environment:
      discovery.type: single-node
      # It publishes no port, and only this project's network reaches it.
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms${SEARCH_HEAP:-2g} -Xmx${SEARCH_HEAP:-2g}
    volumes: [elasticsearch:/usr/share/elasticsearch/data]
  redis:
    image: redis:7
    restart: unless-stopped
    # Jobs live in the database, so Redis has nothing to keep.
    command: [--save, ""]

networks:
  default:
    ipam:
      config:
        - subnet: 172.31.250.0/24
          ip_range: 172.31.250.128/25

volumes:
  home:
  postgres:
  elasticsearch:
