# A queue worker. KEDA sets the number of pods, with a ScaledObject that names the Deployment:
#
#   apiVersion: keda.sh/v1alpha1
#   kind: ScaledObject
#   metadata: {name: orders-worker}
#   spec:
#     scaleTargetRef: {name: orders-worker}
#     triggers: [{type: redis, metadata: {address: "queue:6379", listName: orders, listLength: "20"}}]
apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: orders-worker}
spec:
  className: company
  image: registry.example.com/shop/orders:1.4.0
  args: [work]
  envFrom: [{secretRef: {name: orders-database}}]
  autoscale: {external: true}
  shutdown: {graceSeconds: 300}
