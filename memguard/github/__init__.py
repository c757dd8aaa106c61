"""The GitHub Action. It is the only part of memguard that uses the network."""
