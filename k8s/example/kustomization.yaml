# An overlay to copy: the base with both components.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: confirmgate
resources:
  - ../base
components:
  - ../components/redis
  - ../components/monitoring
images:
  - name: confirmgate
    newName: registry.example.com/confirmgate
    newTag: 0.2.0
configMapGenerator:
  - name: confirmgate
    behavior: merge
    literals:
      - CONFIRMGATE_IDEMPOTENCY_WINDOW=10m
