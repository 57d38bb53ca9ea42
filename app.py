"""What `streamlit run app.py` starts. `.streamlit/config.toml` holds its server settings."""

import streamlit as st

from gatviz.ui import serving as server
from gatviz.ui.navigation import main

app = st.App(main, **server.extensions(st.get_option("server.address")))
