#!/usr/bin/env python3
"""Draws the Gantt chart of a trace."""

from lab.policies.plots import main

if __name__ == "__main__":
    main()
