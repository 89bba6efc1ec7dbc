"""From views to slides, exports and talks."""
