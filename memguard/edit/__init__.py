"""Fixes: functions from facts to edits, and the one writer."""
