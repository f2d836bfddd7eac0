"""StarBTE from Python. `starbte.read` opens a folder of results, and `starbte.pictures` draws one."""

from starbte.errors import BadInput
from starbte.results import Result, read

__all__ = ["BadInput", "Result", "read"]
