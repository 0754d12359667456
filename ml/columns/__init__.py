"""The columns that came with the posts: their dates, numbers and groups."""
