"""The default models in eight bits on the CPU, through ONNX Runtime and without torch.

The graphs are built here from the weights. An exporter would need torch and minutes at every start, and ONNX
Runtime's quantiser gives a whole batch one scale, which makes a text's result depend on its neighbours.
"""
