"""Telling which stored maps show the same area as a new one."""
