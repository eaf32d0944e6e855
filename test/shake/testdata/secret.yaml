apiVersion: v1
kind: Secret
metadata: {name: database}
stringData: {PASSWORD: not-a-real-password}
