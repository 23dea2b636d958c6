# For trying things out: docker compose up --build. No key is needed, so every port is published on loopback only.
name: confirmgate

services:
  rabbitmq:
    image: rabbitmq:4.2-management
    ports:
      - 127.0.0.1:5672:5672
      - 127.0.0.1:15672:15672

  # It starts without the broker and connects when it can, so nothing waits on a health check.
  gateway:
    build: .
    image: confirmgate:0.2.0
    depends_on: [rabbitmq]
    environment:
      CONFIRMGATE_BROKER_URI: amqp://rabbitmq:5672
      CONFIRMGATE_AUTH_ANONYMOUS: "true"
      CONFIRMGATE_TOPOLOGY_FILE: /etc/confirmgate/topology.json
      CONFIRMGATE_TOPOLOGY_MANAGEMENT_URI: http://rabbitmq:15672
    volumes:
      - ./demo/topology.json:/etc/confirmgate/topology.json:ro
    read_only: true
    tmpfs: [/tmp]
    mem_limit: 512m
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:9000:9000

  prometheus:
    image: prom/prometheus:v3.5.0
    # What follows `spec:` in the PrometheusRule is a plain rule file.
    entrypoint: [sh, -c]
    command:
      - >-
        sed '1,/^spec:/d' /etc/confirmgate/alerts.yaml > /prometheus/rules.yaml &&
        exec prometheus --config.file=/etc/confirmgate/prometheus.yaml --storage.tsdb.path=/prometheus
    volumes:
      - ./k8s/components/monitoring/alerts.yaml:/etc/confirmgate/alerts.yaml:ro
      - ./demo/prometheus.yaml:/etc/confirmgate/prometheus.yaml:ro
    ports:
      - 127.0.0.1:9090:9090

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/confirmgate/dashboard.json
    volumes:
      - ./k8s/components/monitoring/dashboard.json:/etc/confirmgate/dashboard.json:ro
      - ./demo/grafana-datasource.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro
    ports:
      - 127.0.0.1:3000:3000
