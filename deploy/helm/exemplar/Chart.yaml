apiVersion: v2
name: exemplar
description: Picks the test cases that best pin a function down, and builds the prompt that shows them.
version: 0.1.0
# The pods use the sleep action of preStop.
kubeVersion: ">=1.30.0-0"
