# settle dev -f examples/cfp
apiVersion: talks.kubecon.na/v1
kind: Speaker
metadata:
  name: example
spec:
  name: Example Speaker
  bio: Writes controllers.
  email: speaker@example.com
---
# A draft follows this object, and is deleted with it.
apiVersion: talks.kubecon.na/v1
kind: Proposal
metadata:
  name: finalizers
spec:
  title: Finalizers in five minutes
  type: lightning
  speakerRef:
    name: example
---
# A final proposal no longer changes, and stays in the CFP when this object is deleted.
apiVersion: talks.kubecon.na/v1
kind: Proposal
metadata:
  name: restores
spec:
  title: What a restore does to your operator
  abstract: New UIDs, no owner references and no status, in an order that you did not choose.
  final: true
  speakerRef:
    name: example
