"""One module for each family that trains. Each has `Settings` and `fit(request)`."""
