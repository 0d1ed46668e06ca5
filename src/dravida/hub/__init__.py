"""The Hub: pulling and pushing folders, and what a repository needs beside the weights."""
