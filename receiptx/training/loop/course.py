"""What the loop is given: a network, its optimiser, its batches and their loss."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from typing import Generic, TypeVar

import torch

Item = TypeVar("Item", bound=Sized)
"""A document as tensors. Its length is its number of tokens."""


@dataclass(frozen=True)
class Course(Generic[Item]):
    network: torch.nn.Module
    optimizer: torch.optim.Optimizer
    """With each group's highest learning rate."""
    epochs: Sequence[Sequence[Sequence[Item]]]
    """The batches of each epoch."""
    losses: Callable[[Sequence[Item], torch.Generator], Iterable[torch.Tensor]]
    """Gives a batch's summed loss, in parts that each fit the memory. It may throw the dice."""
    seed: int
    half: torch.dtype | None
    """The 16-bit type that the losses are computed in."""
    decay: bool = True
    """Warm the learning rate up, let it fall to zero, and clip gradients."""
    averaged: bool = False
    """Step by the mean loss of a batch, and not by the sum."""

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device


def by_tokens(items: Iterable[Item], tokens: int) -> Iterator[list[Item]]:
    """Yield batches that each end with the item that brings them to so many tokens."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        if (size := size + len(item)) >= tokens:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
