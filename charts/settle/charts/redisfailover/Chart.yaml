apiVersion: v2
name: redisfailover
description: The CRDs of the redisfailover controller
version: 0.1.0
