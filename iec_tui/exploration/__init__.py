"""What a user has done with a table: history, partitions, bookmarks, and saving them."""
