# A stand-in. In a real cluster this comes from a secret store.
apiVersion: v1
kind: Secret
metadata: {name: orders-database}
stringData: {DATABASE_URL: "postgres://orders@database.example.com/orders"}
