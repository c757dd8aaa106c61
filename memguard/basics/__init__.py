"""What every layer uses: errors, findings, limits and path patterns."""
