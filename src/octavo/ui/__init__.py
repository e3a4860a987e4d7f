"""The web UI: a Streamlit app that is a client of the service."""
