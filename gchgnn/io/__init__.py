"""Readers: files in, graphs out."""

from gchgnn.io.folds import read_folds
from gchgnn.io.formats import FORMATS
from gchgnn.io.read import read_graphs

__all__ = ["FORMATS", "read_folds", "read_graphs"]
