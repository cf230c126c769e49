apiVersion: v2
name: handoff
description: A gateway between AI agents
type: application
version: 0.2.0
appVersion: "0.2.0"
kubeVersion: ">=1.25.0-0"
