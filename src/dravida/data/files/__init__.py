"""Readers and writers for the files that people have."""
