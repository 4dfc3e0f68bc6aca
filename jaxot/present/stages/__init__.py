"""The results of `stages` as tables, exports and pictures."""
