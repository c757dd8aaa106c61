"""A module for each output format, with `render(report)`."""
