# Folders and Hub ids to offer beside the bundled models. `dravida publish` writes the Space's own list.
models: []
