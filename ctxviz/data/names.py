"""How a source is named. It imports nothing, so that the command that starts the app need not wait for pandas."""

STARTER = "starter"
SOURCE_HELP = f"A file or folder, a dataset of the workspace, a name in the catalogue, or {STARTER!r}."
