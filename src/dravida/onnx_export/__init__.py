"""Converting encoders to ONNX with int8 weights."""
