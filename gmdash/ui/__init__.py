"""The Streamlit pages. Nothing here imports torch: training happens in the workers."""
