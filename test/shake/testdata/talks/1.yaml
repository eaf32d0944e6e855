apiVersion: talks.kubecon.na/v1
kind: Speaker
metadata: {name: ada}
spec: {name: Ada, bio: Writes controllers., email: ada@example.com}
---
apiVersion: talks.kubecon.na/v1
kind: Proposal
metadata: {name: engines}
spec:
  title: Engines
  abstract: How they work.
  type: talk
  final: false
  speakerRef: {name: ada, namespace: default}
