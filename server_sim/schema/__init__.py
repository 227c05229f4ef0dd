"""The base of every structure that people write: strict on meaning, lenient on spelling."""

from server_sim.schema.about import About
from server_sim.schema.base import Schema, at_most
from server_sim.schema.spelling import (
    FirstVersion,
    Keyword,
    Listed,
    Name,
    Number,
    OrPercent,
    WholeNumber,
    keyword,
    nearest,
)

__all__ = [
    "About",
    "FirstVersion",
    "Keyword",
    "Listed",
    "Name",
    "Number",
    "OrPercent",
    "Schema",
    "WholeNumber",
    "at_most",
    "keyword",
    "nearest",
]
