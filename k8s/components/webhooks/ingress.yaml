# Needs your host name, a Secret with its certificate, and the label confirmgate-access=true on the controller's namespace.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: confirmgate-webhooks
spec:
  tls:
    - hosts: [webhooks.example.com]
      secretName: confirmgate-webhooks-tls
  rules:
    - host: webhooks.example.com
      http:
        paths:
          - path: /v1/webhooks/
            pathType: Prefix
            backend:
              service:
                name: confirmgate
                port:
                  name: http
