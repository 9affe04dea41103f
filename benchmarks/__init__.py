"""Speed, memory and agreement with others' figures. Run each as `python -m benchmarks.NAME`."""
