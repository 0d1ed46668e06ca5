"""Word reformation: from classical Tamil verse written in metrical feet (cīr) to its words."""
