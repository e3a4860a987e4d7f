# Scale this to 1 once vLLM is running. It needs no GPU itself.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: octavo-model
spec:
  replicas: 0
  selector:
    matchLabels: {app: octavo, role: model}
  template:
    metadata:
      labels: {app: octavo, role: model}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      containers:
        - name: octavo
          image: octavo:cpu
          args: [worker, --role, model, --metrics-port, "8080", --vllm-endpoint, "http://vllm:8000"]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 1Gi}
