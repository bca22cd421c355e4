"""Reading EBSD exports: one module for each format, each giving an EbsdMap."""
