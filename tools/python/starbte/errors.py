"""The package's exceptions."""


class BadInput(Exception):
    """A fault that the user can mend. The command ends with status 2 for it."""
