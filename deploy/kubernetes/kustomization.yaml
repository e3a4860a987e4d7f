# First make the Secret `octavo`, as docs/deploy.md shows. Then:  kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [api.yaml, worker.yaml, model-worker.yaml]
patches:
  - path: pod.yaml
    target: {kind: Deployment}
images:
  - {name: octavo, newName: octavo, newTag: cpu}  # name your own registry here
