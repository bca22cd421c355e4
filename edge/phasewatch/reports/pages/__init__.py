"""The static pages that the daemon keeps on a share."""
