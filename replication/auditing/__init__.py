"""Whether the figures that a paper prints can all be true."""
