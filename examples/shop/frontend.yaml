apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: frontend}
spec:
  image: us-central1-docker.pkg.dev/online-boutique-ci/microservices-demo/frontend:v0.10.6
  ports: [{name: http, port: 8080, servicePort: 80}]
  env:
  - {name: PORT, value: "8080"}
  - {name: PRODUCT_CATALOG_SERVICE_ADDR, value: "productcatalogservice:3550"}
  - {name: CURRENCY_SERVICE_ADDR, value: "currencyservice:7000"}
  - {name: CART_SERVICE_ADDR, value: "cartservice:7070"}
  - {name: RECOMMENDATION_SERVICE_ADDR, value: "recommendationservice:8080"}
  - {name: SHIPPING_SERVICE_ADDR, value: "shippingservice:50051"}
  - {name: CHECKOUT_SERVICE_ADDR, value: "checkoutservice:5050"}
  - {name: AD_SERVICE_ADDR, value: "adservice:9555"}
  - {name: SHOPPING_ASSISTANT_SERVICE_ADDR, value: "shoppingassistantservice:80"}
  - {name: ENABLE_PROFILER, value: "0"}
  resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {cpu: 200m, memory: 128Mi}}
  health:
    readiness:
      httpGet: {path: /_healthz, port: 8080, httpHeaders: [{name: Cookie, value: shop_session-id=x-readiness-probe}]}
      initialDelaySeconds: 10
    liveness:
      httpGet: {path: /_healthz, port: 8080, httpHeaders: [{name: Cookie, value: shop_session-id=x-liveness-probe}]}
      initialDelaySeconds: 10
  security: {runAsUser: 1000, readOnlyRootFilesystem: true}
  service: {type: LoadBalancer}
