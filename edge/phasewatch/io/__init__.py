"""Finding scan files, and reading them as EBSD maps or SEM images."""
