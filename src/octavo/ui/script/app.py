"""What Streamlit runs for each change on the page. It is alone here, since its folder goes on the import path."""

from octavo.ui.screen import show

show()
