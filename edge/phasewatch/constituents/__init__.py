"""From measured grains to named constituents and their area fractions."""
