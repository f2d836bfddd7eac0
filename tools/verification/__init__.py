"""The cases and the report of tools/verify.py."""
