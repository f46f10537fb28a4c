"""Tables of scores that were made elsewhere, for `mvbench compare`."""
