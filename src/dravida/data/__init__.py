"""Reading and writing users' files, the corpus registry, splits and audits."""
