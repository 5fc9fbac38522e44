"""Objectives, the update rules, the one loop, and its verdicts."""
