"""The `file` data set: a user's own files. `loading.FILE` is the way in."""
