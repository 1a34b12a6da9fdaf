"""Loading and running the models: the one door to ONNX Runtime and the hub."""
