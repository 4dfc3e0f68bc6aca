"""What a ranking must do to give a language."""
