#!/usr/bin/python3
"""Compares StarBTE with exact solutions."""

from lab.verification.command import main

if __name__ == "__main__":
    main()
