"""Recipes, the families' training code, and the run that ties data, model and report together."""
