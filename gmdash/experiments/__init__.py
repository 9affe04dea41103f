"""Specs, running them, the result store and the workers."""
