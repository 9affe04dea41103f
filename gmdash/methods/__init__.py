"""One file per method. Any named `Method` class in this package is registered.

The pages read names and settings from these files, so they import torch inside functions only.
"""

import importlib
import pkgutil

from gmdash.methods.base import Method, Model, Prediction
from gmdash.parts import Registry


def _discover() -> list[type[Method]]:
    modules = (
        importlib.import_module(f"{__name__}.{module.name}")
        for module in pkgutil.iter_modules(__path__)
    )
    found = {
        value.name: value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Method) and "name" in vars(value)
    }
    return [found[name] for name in sorted(found)]


METHODS: Registry[Method] = Registry("method", _discover())

__all__ = ["METHODS", "Method", "Model", "Prediction"]
