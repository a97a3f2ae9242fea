"""YAML files in, exercises out."""
