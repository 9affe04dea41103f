"""Inner loops for the CPU, compiled by Numba at their first import and then cached on disk.

They check no bounds. Each module's Python functions check the shapes that its loops rely on.
"""
