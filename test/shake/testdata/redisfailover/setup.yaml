apiVersion: v1
kind: Secret
metadata: {name: auth}
stringData: {password: not-a-real-password}
