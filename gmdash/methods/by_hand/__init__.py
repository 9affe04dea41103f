"""The CPU's training steps for the costliest networks, with gradients written by hand.

Each network's own file defines it. That form predicts, trains on a GPU, and tests these.
"""
