"""Names for the arrays that pass between the steps of reading."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Grey = NDArray[Any]
"""A picture as rows of uint8, dark on light. OpenCV's own hints leave the type open."""

Floats = NDArray[np.floating[Any]]
Indexes = NDArray[np.intp]
