"""An exercise in, a suite out: its inputs with their right outcomes, built once and cached."""
