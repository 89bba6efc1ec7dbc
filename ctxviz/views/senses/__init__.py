"""The annotator's views: clusters, review, agreement, summaries, and labels going out and coming in."""
