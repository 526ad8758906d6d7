"""LayoutLM, the paper's model. Only `devices`, `network` and what trains it import torch."""
