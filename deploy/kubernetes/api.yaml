# pod.yaml adds all that the three deployments share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: octavo-api
spec:
  replicas: 2
  selector:
    matchLabels: {app: octavo, role: api}
  template:
    metadata:
      labels: {app: octavo, role: api}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      containers:
        - name: octavo
          image: octavo:cpu
          args: [serve, --role, api]
          resources:
            requests: {cpu: "1", memory: 1500Mi}
            limits: {memory: 3Gi}
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}  # until the proxy has stopped sending requests here
---
apiVersion: v1
kind: Service
metadata:
  name: octavo
spec:
  selector: {app: octavo, role: api}
  ports: [{name: http, port: 80, targetPort: http}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: octavo-api
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: octavo, role: api}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: octavo
  annotations:
    # Uploads and events must stream, and /v1/ocr and /process answer only when a whole document is read.
    nginx.ingress.kubernetes.io/proxy-body-size: 513m
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "1800"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "300"
spec:
  ingressClassName: nginx
  tls: [{hosts: [octavo.example.com], secretName: octavo-tls}]
  rules:
    - host: octavo.example.com
      http:
        paths:  # not /metrics, which needs no key
          - {path: /v1, pathType: Prefix, backend: {service: {name: octavo, port: {name: http}}}}
          - {path: /process, pathType: Exact, backend: {service: {name: octavo, port: {name: http}}}}
