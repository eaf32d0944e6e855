apiVersion: v2
name: podset
description: The CRDs of the podset controller
version: 0.1.0
