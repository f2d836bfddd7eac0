"""The picture of a study: each quantity against the varied key."""
