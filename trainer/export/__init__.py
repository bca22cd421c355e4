"""From torch modules to bundles."""
