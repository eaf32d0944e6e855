apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: checkoutservice}
spec:
  image: us-central1-docker.pkg.dev/online-boutique-ci/microservices-demo/checkoutservice:v0.10.6
  ports: [{name: grpc, port: 5050}]
  env:
  - {name: PORT, value: "5050"}
  - {name: PRODUCT_CATALOG_SERVICE_ADDR, value: "productcatalogservice:3550"}
  - {name: SHIPPING_SERVICE_ADDR, value: "shippingservice:50051"}
  - {name: PAYMENT_SERVICE_ADDR, value: "paymentservice:50051"}
  - {name: EMAIL_SERVICE_ADDR, value: "emailservice:5000"}
  - {name: CURRENCY_SERVICE_ADDR, value: "currencyservice:7000"}
  - {name: CART_SERVICE_ADDR, value: "cartservice:7070"}
  resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {cpu: 200m, memory: 128Mi}}
  health:
    readiness: {grpc: {port: 5050}}
    liveness: {grpc: {port: 5050}}
  security: {runAsUser: 1000, readOnlyRootFilesystem: true}
