"""Line items: line classes, the kind of document, validation by arithmetic, and columns."""
