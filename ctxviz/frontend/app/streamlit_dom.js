// Every selector into Streamlit's own DOM, which a new version of Streamlit may change without notice.
//
// Scripts import `STREAMLIT.name`, stylesheets write `:--name`, and tests call `part(page, "name")`.
// tests/browser/test_streamlit_dom.py checks that each still matches. Python reads this file too, so keep to one plain
// string an entry. The class `st-key-NAME` of a widget with a `key` is documented, and may be used anywhere.

export const STREAMLIT = {
  app: '[data-testid="stApp"]',
  idleApp: '[data-testid="stApp"][data-test-script-state="notRunning"]',
  appView: '[data-testid="stAppViewContainer"]',
  header: '[data-testid="stHeader"]',
  pageLink: '[data-testid="stTopNavLink"]',
  mainMenu: '[data-testid="stMainMenu"]',
  sidebar: '[data-testid="stSidebar"]',
  sidebarContent: '[data-testid="stSidebarUserContent"]',
  sidebarOpener: '[data-testid="stExpandSidebarButton"]',
  main: '[data-testid="stMain"]',
  mainContent: '[data-testid="stMainBlockContainer"]',
  toasts: '[data-testid="stToastContainer"]',

  elementBox: '[data-testid="stElementContainer"]',
  layoutBox: '[data-testid="stLayoutWrapper"]',
  verticalBlock: '[data-testid="stVerticalBlock"]',
  horizontalBlock: ".stHorizontalBlock",
  column: '[data-testid="stColumn"]',
  expander: ".stExpander",
  popover: ".stPopover",
  popoverBody: '[data-testid="stPopoverBody"]',
  openPopoverButton: '[data-testid="stPopoverButton"][aria-expanded="true"]',
  tableFrame: '[data-testid="stFullScreenFrame"]',

  button: ".stButton",
  buttonGroup: ".stButtonGroup",
  buttonRow: ".stButtonGroup > [role]",
  checkbox: ".stCheckbox",
  downloadButton: ".stDownloadButton",
  fileUploader: ".stFileUploader",
  formButton: ".stFormSubmitButton",
  multiselect: ".stMultiSelect",
  chip: ".stMultiSelect [data-tag]",
  numberInput: ".stNumberInput",
  radio: ".stRadio",
  selectbox: ".stSelectbox",
  slider: ".stSlider",
  textArea: ".stTextArea",
  textInput: ".stTextInput",
  inputHint: '[data-testid="InputInstructions"]',
  labelText: '[data-testid="stMarkdownContainer"]',

  caption: '[data-testid="stCaptionContainer"]',
  component: ".stBidiComponent",
  dataFrame: ".stDataFrame",
  html: ".stHtml",
  markdown: ".stMarkdown",
  progressBar: '[data-testid="stProgress"]',
  exception: '[data-testid="stException"]',
  skeleton: '[data-testid="stSkeleton"]',
  stale: '[data-stale="true"]',
};
