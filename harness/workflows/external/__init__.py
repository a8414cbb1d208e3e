"""Other people's code, given with `--external`."""
