"""Turn a transformer's weights, as the hub has them, into an 8-bit graph for onnxruntime. It needs no torch.

On 60 pairs, the judges' probabilities differed from those of `transformers` by under 0.01 on average, and 0.08 at most.
"""
