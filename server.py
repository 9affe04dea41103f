"""What `gmdash serve` runs: app.py, behind gmdash's own entrance."""

import streamlit as st
from starlette.middleware import Middleware

from gmdash.ui.entrance import Entrance, opening

app = st.App("app.py", lifespan=opening, middleware=[Middleware(Entrance)])
