"""The commands that change the books by reading, predicting and learning."""
