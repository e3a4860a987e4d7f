"""The whole screen."""

import streamlit as st

from octavo.service.client import ServiceError
from octavo.service.views import Job
from octavo.ui import markup, place
from octavo.ui.library import Library, shared
from octavo.ui.panels import panel
from octavo.ui.sidebar import MOST_JOBS, show_sidebar
from octavo.ui.viewer import show_job, show_refusal
from octavo.ui.words import Words, words_in


def show() -> None:
    st.set_page_config("Octavo", "📖", layout="wide", initial_sidebar_state=290)
    library, words, jobs = shared(), words_in(place.language()), list[Job]()
    st.session_state.awaits_page = False
    try:
        jobs = library.client.jobs(MOST_JOBS)
        _show_chosen(library, jobs, words)
    except ServiceError as error:
        panel("problem", text=markup.notice(words["failed"], str(error)))
    with st.sidebar:
        show_sidebar(library, jobs, words)


def _show_chosen(library: Library, jobs: list[Job], words: Words) -> None:
    if (key := place.chosen() or "") in library.refusals:
        show_refusal(library, key, words)
    elif job := next((job for job in jobs if job.id == key), None):
        show_job(library, job, words)
    elif jobs:
        place.go({"job": jobs[0].id})
        show_job(library, jobs[0], words)
    else:
        panel("notice", text=markup.notice(words["welcome"], words["welcome_more"], is_error=False))
