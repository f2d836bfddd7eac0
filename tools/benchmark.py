#!/usr/bin/env python3
"""Measures StarBTE's speed and memory."""

from lab.benchmarks.command import main

if __name__ == "__main__":
    main()
