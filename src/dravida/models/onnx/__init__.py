"""Networks as ONNX with int8 weights: converting them, which needs PyTorch, and running them, which does not."""
