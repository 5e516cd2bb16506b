"""papermill, Jupyter Book and the output folder."""
