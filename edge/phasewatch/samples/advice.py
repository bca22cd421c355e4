"""What the operator could change before the next scan."""

from math import sqrt

GOOD_HIT_RATE = 0.90
POOR_HIT_RATE = 0.75
LEAST_POINTS_ACROSS = 6
MOST_POINTS_ACROSS = 40
AIMED_POINTS_ACROSS = 15
LEAST_GRAINS = 50


def advise(points: int, indexed_points: int, grains: int, step_um: float) -> list[str]:
    """Give rough advice on polish, step and field size. An empty list means that the scan is good."""
    advice = []
    hit_rate = indexed_points / points
    if hit_rate < POOR_HIT_RATE:
        advice.append(
            "The hit rate is poor: polish again with colloidal silica, and check focus and phase list."
        )
    elif hit_rate < GOOD_HIT_RATE:
        advice.append("The hit rate is low: a longer final polish or a longer exposure should raise it.")
    if not grains:
        return advice

    across = sqrt(points / grains)
    better_step = f"try a step of {step_um * across / AIMED_POINTS_ACROSS:.2g} µm"
    if across < LEAST_POINTS_ACROSS:
        advice.append(f"Grains are under {LEAST_POINTS_ACROSS} points across: {better_step}.")
    elif across > MOST_POINTS_ACROSS:
        advice.append(f"Grains are about {across:.0f} points across: {better_step}, and cover more area.")
    elif grains < LEAST_GRAINS:
        advice.append(f"The field holds fewer than {LEAST_GRAINS} grains: scan a larger area.")
    return advice
