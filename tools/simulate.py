#!/usr/bin/env python3
"""Simulates StarBTE on a machine that you describe."""

from lab.simulation.command import main

if __name__ == "__main__":
    main()
