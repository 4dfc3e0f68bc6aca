"""Praat's text files, and the dialects of Jarosz's programs."""
