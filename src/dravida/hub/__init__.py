"""Model folders, pulling and pushing, cards and transformers pipelines."""
