"""Summaries of labelled rows: shares by group or period, telling words and examples."""
