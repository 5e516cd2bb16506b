"""One folder a paper: its variables, its simulator and its audit."""
