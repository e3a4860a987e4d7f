# export OCTAVO_API_KEY=… POSTGRES_PASSWORD=… S3_SECRET=…
# docker compose -f deploy/compose.yaml up --build                 on CPUs
# docker compose -f deploy/compose.yaml --profile gpu up --build   with a model on vLLM
name: octavo

x-octavo: &octavo
  image: octavo:cpu
  restart: unless-stopped
  stop_grace_period: 35s
  volumes: [models:/models]
  environment:
    OCTAVO_API_KEY: ${OCTAVO_API_KEY:?set one or more keys}
    OCTAVO_DATABASE_URL: postgresql://octavo@postgres/octavo
    PGPASSWORD: ${POSTGRES_PASSWORD:?set a password for the database}
    OCTAVO_STORAGE_URL: s3://octavo
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_REGION: us-east-1
    AWS_ACCESS_KEY_ID: octavo
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?set a secret for the bucket}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/readyz', timeout=5)"]
    interval: 10s
    start_period: 2m
  depends_on:
    postgres: {condition: service_healthy}
    s3: {condition: service_started}

services:
  api:
    <<: *octavo
    build: {context: .., dockerfile: deploy/Dockerfile, target: cpu}
    command: [serve, --role, api]
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: *octavo
    pull_policy: never
    command: [worker, --role, cpu, --metrics-port, "8080"]
    deploy: {replicas: 2}

  model-worker:
    <<: *octavo
    profiles: [gpu]
    pull_policy: never
    command: [worker, --role, model, --metrics-port, "8080", --vllm-endpoint, "http://vllm:8000"]

  vllm:
    profiles: [gpu]
    image: vllm/vllm-openai:v0.35.0
    restart: unless-stopped
    ipc: host
    volumes: [vllm-models:/root/.cache/huggingface]
    # For another model or card, take the flags that `octavo vllm --model NAME` prints.
    command:
      - ibm-granite/granite-docling-258M
      - --served-model-name=granite-docling
      - --max-model-len=8192
      - --trust-request-mm-kwargs
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: octavo
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, octavo]
      interval: 3s

  s3:
    # It makes the bucket on the first write.
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: [server, -s3, -dir=/data, -master.telemetry=false]
    environment:
      AWS_ACCESS_KEY_ID: octavo
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET}
    volumes: [s3:/data]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes: ["./monitoring:/etc/prometheus:ro", "prometheus:/prometheus"]
    ports: ["127.0.0.1:9090:9090"]

volumes:
  models:
  vllm-models:
  postgres:
  s3:
  prometheus:
