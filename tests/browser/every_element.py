"""A Streamlit script that shows each kind of element that `streamlit_dom.js` has a selector for."""

import time

import streamlit as st


def elements():
    st.sidebar.write("Sidebar")
    if st.button("Wait", key="wait", type="primary"):
        st.toast("Waiting")
        time.sleep(60)  # what follows is stale meanwhile
    left, right = st.columns(2)
    left.expander("Expander").caption("Caption")
    right.popover("Popover").write("Markdown")
    for widget in (st.segmented_control, st.radio, st.selectbox):
        widget(widget.__name__, ["one", "two"])
    st.multiselect("multiselect", ["one", "two"], "one")
    for widget in (st.checkbox, st.file_uploader, st.number_input, st.slider, st.text_area, st.text_input):
        widget(widget.__name__)
    st.form("form").form_submit_button()
    st.download_button("Download", "")
    st.components.v2.component("empty", html="<p>Component</p>")()
    st.dataframe([1])
    st.html("<p>HTML</p>")
    st.progress(0.5)
    st.exception(ValueError("Shown on purpose"))


st.set_page_config(initial_sidebar_state="collapsed")
st.navigation([elements, st.Page(lambda: None, title="Other", url_path="other")], position="top").run()
