"""Readers: a module per format, each giving one EbsdMap or Micrograph."""
