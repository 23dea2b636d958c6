# Needs two Secrets in the same namespace, confirmgate-broker and confirmgate-clients: see docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
  - network-policy.yaml
  - autoscaler.yaml
labels:
  - pairs:
      app.kubernetes.io/name: confirmgate
configMapGenerator:
  # The generated name changes with the content, so a changed setting rolls the pods.
  - name: confirmgate
    literals:
      - QUARKUS_HTTP_HOST=0.0.0.0
      # Every .properties file in the Secret is read, so each team can have its own.
      - QUARKUS_CONFIG_LOCATIONS=/etc/confirmgate/clients/
      - QUARKUS_LOG_CONSOLE_JSON_ENABLED=true
      - CONFIRMGATE_BROKER_URI_FILE=/etc/confirmgate/broker/uri
      - CONFIRMGATE_BROKER_USERNAME_FILE=/etc/confirmgate/broker/username
      - CONFIRMGATE_BROKER_PASSWORD_FILE=/etc/confirmgate/broker/password
      - CONFIRMGATE_PUBLISH_TIMEOUT=5s
      - CONFIRMGATE_SHUTDOWN_DELAY=5s
