#!/usr/bin/env python3
"""Compares scheduling policies on one case."""

from lab.policies.command import main

if __name__ == "__main__":
    main()
