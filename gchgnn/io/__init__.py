"""Readers: files in, graphs out."""

from gchgnn.io.folds import read_folds
from gchgnn.io.read import read_graphs

__all__ = ["read_folds", "read_graphs"]
