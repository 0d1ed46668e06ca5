"""The fast default: hashed character, word and cross-script n-grams under a linear classifier."""
