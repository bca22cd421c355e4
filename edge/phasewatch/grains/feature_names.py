"""The columns of a feature table. docs/labeler.md defines them."""

FEATURE_VERSION = 1
"""Goes up when a feature is added or the clean-up changes, so that stored maps are measured again.

A feature never changes its definition: a changed one gets a new name. Labelers ask for features by name.
"""

AREA_WEIGHTED = (
    "diameter_um",
    "gam_deg",
    "kam_std_deg",
    "gos_deg",
    "aspect_ratio",
    "quality",
    "quality_std",
    "solidity",
    "sharpness",
)
"""Also averaged over the neighbours, by their area."""
PAPER_FEATURES = (
    *AREA_WEIGHTED,
    "boundary_misorientation_deg",
    *(f"neighbour_{name}" for name in AREA_WEIGHTED),
)
"""Table 3 of Kim et al. (2021)."""

POOLED = (
    "gam_deg",
    "width_points",
    "inner_quality",
    "quality_spread",
    "filled_share",
    "low_share",
    "random_share",
    "high_share",
)
"""Also averaged over adjoining grains of the same phase, and over the grain's family of variants."""
WINDOW_MEANS = ("kam_deg", "quality", "boundary_density", "filled_share")
MAP_PERCENTILES = {
    "gam_deg": (10, 50),
    "inner_quality": (10, 50, 99),
    "width_points": (50, 90),
    "quality_roughness": (10,),
}
MAP_MEANS = ("filled_share", "random_share", "low_share", "austenite_share", "parent_share")

FEATURE_NAMES = (
    *PAPER_FEATURES,
    "points",
    *POOLED[1:],
    "is_island",
    "inner_share",
    "quality_roughness",
    "same_phase_share",
    "austenite_share",
    "parent_share",
    *(f"{pool}_{name}" for pool in ("adjoining", "family") for name in POOLED),
    *(f"{window}_{name}" for window in ("near", "far") for name in WINDOW_MEANS),
    *(
        f"map_p{percentile}_{name}"
        for name, percentiles in MAP_PERCENTILES.items()
        for percentile in percentiles
    ),
    *(f"map_{name}" for name in MAP_MEANS),
    "has_quality",
    "hexagonal",
    "grain_angle_deg",
)
COLUMN = {name: column for column, name in enumerate(FEATURE_NAMES)}
