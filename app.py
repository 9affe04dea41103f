"""The Explore page. Start it with `gmdash` or `streamlit run app.py`."""

from gmdash.ui import explore

explore.show()
