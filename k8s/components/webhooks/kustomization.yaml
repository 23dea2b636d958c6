# Lets providers reach /v1/webhooks/ from outside the cluster, and nothing else. See docs/webhooks.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - ingress.yaml
