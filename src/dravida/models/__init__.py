"""The two contracts (`base`) and the model families that keep them."""
