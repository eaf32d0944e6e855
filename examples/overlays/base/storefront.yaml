# yaml-language-server: $schema=../../../config/schemas/apps.settle.dev/myapp_v1.json
apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: storefront}
spec:
  image: registry.example.com/shop/storefront:0.0.0
  port: 8080
  health: {path: /healthz}
  env:
  - {name: LOG_LEVEL, value: info}
  - {name: PAYMENT_URL, value: "http://payment:8080"}
  envFrom: [{configMapRef: {name: storefront-settings}}]
  sidecars:
  - name: database-proxy
    image: registry.example.com/shop/database-proxy:2.4.0
    ports: [{port: 5432, service: false}]
