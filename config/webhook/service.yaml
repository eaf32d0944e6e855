apiVersion: v1
kind: Service
metadata:
  name: settle-webhook
  namespace: settle-system
spec:
  selector:
    app.kubernetes.io/name: settle-operator
  ports:
  - {name: https, port: 443, targetPort: 9443}
