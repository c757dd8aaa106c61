"""Decides what a change can affect, runs the rules, and tells new findings from old."""
