"""What the user's firm and its list of creditors say about a seller's name. Nothing is trained."""
