"""Turn a transformer's weights, as the hub has them, into an 8-bit graph for onnxruntime. It needs no torch."""
