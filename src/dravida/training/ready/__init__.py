"""How the ready classifiers are made: what each learns from, how it is fitted, and what it is scored on."""
