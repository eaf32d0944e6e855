apiVersion: demo.k8s.io/v1alpha1
kind: PodSet
metadata: {name: sleepers}
spec: {replicas: 3}
