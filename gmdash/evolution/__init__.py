"""The numerics of EGS, whose formula and settings are in `gmdash.methods.egs`. Needs torch."""
