apiVersion: apps/v1
kind: Deployment
metadata:
  name: confirmgate
spec:
  # The autoscaler sets the replicas, two or more. A number here would undo its work at each apply.
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: confirmgate
  template:
    metadata:
      labels:
        app.kubernetes.io/name: confirmgate
    spec:
      # Must exceed the shutdown delay plus the publish timeout, with time left to close the AMQP connection.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      # Service links are CONFIRMGATE_* variables, the prefix of the gateway's own settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: confirmgate
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: confirmgate
      containers:
        - name: gateway
          image: confirmgate:0.2.0
          envFrom:
            - configMapRef:
                name: confirmgate
          ports:
            - name: http
              containerPort: 8080
            - name: management
              containerPort: 9000
          # Starting does not wait for the broker: restarting the gateway would not bring the broker back.
          startupProbe:
            httpGet:
              path: /q/health/live
              port: management
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet:
              path: /q/health/live
              port: management
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          readinessProbe:
            httpGet:
              path: /q/health/ready
              port: management
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          # No CPU limit: a throttled gateway reads confirms late and turns them into 504s.
          resources:
            requests:
              cpu: 500m
              memory: 256Mi
            limits:
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # Whole folders: the kubelet never updates a file that is mounted with subPath, so it would not be reloaded.
          volumeMounts:
            - name: broker
              mountPath: /etc/confirmgate/broker
              readOnly: true
            - name: clients
              mountPath: /etc/confirmgate/clients
              readOnly: true
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: broker
          secret:
            secretName: confirmgate-broker
            defaultMode: 0440
        - name: clients
          secret:
            secretName: confirmgate-clients
            defaultMode: 0440
        - name: tmp
          emptyDir:
            sizeLimit: 64Mi
