"""Graph neural networks with missing node features."""

__version__ = "0.1.0"
