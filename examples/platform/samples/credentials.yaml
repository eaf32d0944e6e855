apiVersion: v1
kind: Secret
metadata: {name: cloud}
stringData: {token: sample}
