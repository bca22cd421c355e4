"""One map as files: for other EBSD programs, as a label image, and as pictures."""
