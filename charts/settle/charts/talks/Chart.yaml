apiVersion: v2
name: talks
description: The CRDs of the talks controller
version: 0.1.0
