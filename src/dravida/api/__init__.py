"""The public functions. Every guard and all orchestration are here; the command line and the demo call them."""
