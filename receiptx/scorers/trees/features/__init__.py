"""What the trees see. Models refer to features by name, so a new meaning needs a new name."""
