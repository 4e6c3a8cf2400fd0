"""OpenReview and file formats, read into records."""
