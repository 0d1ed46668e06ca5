"""Training PyTorch networks with the transformers Trainer."""
