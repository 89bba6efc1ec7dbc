"""The methods paragraph of a view, for a paper. `paragraph.py` names the function that describes each kind of view."""
