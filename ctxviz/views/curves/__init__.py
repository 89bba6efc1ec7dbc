"""The Curves page's views: how alike a word's uses are, by layer and sub-layer."""
