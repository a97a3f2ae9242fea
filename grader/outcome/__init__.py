"""Comparing and showing what calls did. All of it runs outside the sandbox, on plain data."""
