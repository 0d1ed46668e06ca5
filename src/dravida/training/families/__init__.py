"""One module for each family that trains. Each has `fit(request)`."""
