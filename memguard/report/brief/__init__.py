"""The parts of the brief for an agent. `report/prompt.py` puts them together."""
