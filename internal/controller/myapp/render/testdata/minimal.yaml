apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: web, namespace: shop}
spec: {image: "web:1", port: 8080}
