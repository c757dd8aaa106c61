"""The agents' own programs: a file for each, behind `client.Client` and listed in `catalog`."""
