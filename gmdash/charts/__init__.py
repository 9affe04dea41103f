"""Results → Plotly figures.

A figure is a plain dictionary, which `plotly.graph_objects.Figure` accepts. Building one takes a
fraction of the time of the validated object, which matters to a page that polls.
"""
