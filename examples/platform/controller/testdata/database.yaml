apiVersion: platform.example.com/v1
kind: Database
metadata: {name: orders}
spec: {name: orders, image: "postgres:17.1", poolers: 2}
