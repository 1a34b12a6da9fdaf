apiVersion: v2
name: descgen
description: Product descriptions from customer reviews, approved by the seller before they go live
type: application
version: 0.6.0
appVersion: "0.6.0"
kubeVersion: ">=1.30.0-0"
