# Safe on spot machines. --workers matches the CPU request, since a container sees all the cores of its node.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: octavo-worker
spec:
  replicas: 2
  selector:
    matchLabels: {app: octavo, role: worker}
  template:
    metadata:
      labels: {app: octavo, role: worker}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      containers:
        - name: octavo
          image: octavo:cpu
          args: [worker, --role, cpu, --workers, "4", --metrics-port, "8080"]
          resources:
            requests: {cpu: "4", memory: 3Gi}
            limits: {memory: 5Gi}
