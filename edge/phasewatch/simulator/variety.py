"""The range of steels and instruments that the starter is trained on.

A narrow simulator teaches a model its quirks, so every range here is wider than one lab will meet.
"""

import numpy as np

from phasewatch.simulator.recipe import Instrument, Laths, Lattice, Recipe

# How often each mixture is drawn. Ferrite, Bainite, Pearlite, Martensite, Austenite.
_MIXTURES = {
    "F": 14, "M": 11, "B": 4, "P": 1, "FM": 17, "FB": 7, "FP": 16, "BM": 8, "FBM": 15, "FBPM": 6, "FBP": 1.5,
    "FPM": 1, "FA": 7, "BA": 5, "MA": 2, "FBA": 3, "FMA": 1.5, "BMA": 2, "FBMA": 6,
}  # fmt: skip
_NAMES = {"F": "ferrite", "B": "bainite", "P": "pearlite", "M": "martensite", "A": "austenite"}


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _sometimes(rng: np.random.Generator, chance: float, value: float, otherwise: float = 0.0) -> float:
    return value if rng.random() < chance else otherwise


def random_fractions(rng: np.random.Generator) -> dict[str, float]:
    weights = np.array(list(_MIXTURES.values()))
    mixture = str(rng.choice(list(_MIXTURES), p=weights / weights.sum()))
    usual = {"P": 0.9 if len(mixture) <= 2 else 0.25}
    shares = {_NAMES[letter]: rng.gamma(1.1) * usual.get(letter, 1) for letter in mixture.rstrip("A")}
    if mixture in ("FM", "FP") and rng.random() < 0.5:  # as in most sheet and structural steel
        shares["ferrite"] = shares[_NAMES[mixture[1]]] * _log_uniform(rng, 1.2, 9)
    most_austenite = {"FA": 0.7, "BA": 0.45}.get(mixture, 0.25)
    austenite = rng.uniform(0.01, _sometimes(rng, 0.25, 0.08, most_austenite)) if "A" in mixture else 0.0
    fractions = {name: (1 - austenite) * share / sum(shares.values()) for name, share in shares.items()}
    return fractions | ({"austenite": austenite} if austenite else {})


def random_recipe(rng: np.random.Generator) -> Recipe:
    fractions, uniform = random_fractions(rng), rng.uniform
    duplex = set(fractions) == {"ferrite", "austenite"} and rng.random() < 0.7
    # Cold work is common in ferritic sheet, and slight in steels that were just transformed.
    may_be_worked = set(fractions) <= {"ferrite", "austenite"} or rng.random() < 0.3 * (
        "pearlite" in fractions
    )
    strain = _log_uniform(rng, 0.12, 4.0 if may_be_worked else 1.4)
    ferrite_points = _sometimes(rng, 0.15, _log_uniform(rng, 30, 100), _log_uniform(rng, 6, 40))
    zoom = float(rng.choice([uniform(0.45, 0.9), 1.0, uniform(1.2, 2.6)], p=[0.22, 0.53, 0.25]))
    ferrite_points = max(ferrite_points * min(zoom, 1), uniform(3.2, 6))
    is_rolled = rng.random() < (0.45 if fractions.get("ferrite", 0) > 0.9 else 0.05)
    bainite, martensite = _random_laths(rng, zoom)
    return Recipe(
        fractions=fractions,
        ferrite=Lattice(
            1.0, uniform(0, 0.025) + uniform(0.005, 0.03) * strain, strain, strain * uniform(0.03, 0.35)
        ),
        ferrite_points=ferrite_points,
        ferrite_roundness=_sometimes(rng, 0.75, uniform(0.3, 1)),
        allotriomorphic=_sometimes(rng, 0.25, uniform(0.2, 2)),
        banding=_sometimes(rng, 0.2, uniform(0.05, 0.4)),
        elongation=uniform(1.5, 6) if is_rolled else _sometimes(rng, 0.4, _log_uniform(rng, 1, 4), 1.0),
        texture_share=uniform(0.6, 1) if is_rolled else _sometimes(rng, 0.4, uniform(0.3, 1)),
        texture_spread_deg=uniform(4, 18),
        subgrain_share=_sometimes(rng, 0.6 if is_rolled else 0.3, uniform(0.2, 0.9)),
        subgrain_turn_deg=uniform(3, 16),
        patchiness=uniform(0, 0.9),
        unevenness=uniform(0.05, 0.45),
        waviness_points=uniform(0.2, 2),
        raggedness_points=_sometimes(rng, 0.7 if is_rolled else 0.25, uniform(0.2, 1.4)),
        merged_share=_sometimes(rng, 0.6 if is_rolled else 0.2, uniform(0.1, 0.7)),
        parent_points=max(zoom, 0.8) * _log_uniform(rng, 35, 260),
        packet_share=uniform(0.3, 0.8),
        towards_nishiyama_deg=uniform(0, 3.5),
        bainite=bainite,
        martensite=martensite,
        interleaving=uniform(0, 0.9),
        pearlite=Lattice(
            uniform(0.48, 0.85),
            uniform(0.02, 0.09),
            _log_uniform(rng, 0.3, 2) + strain / 2,
            _log_uniform(rng, 0.06, 0.6),
            uniform(1.2, 2.6),
        ),
        colony_points=max(ferrite_points * _log_uniform(rng, 0.6, 6), 7),
        lamella_points=max(zoom * _log_uniform(rng, 1.2, 7), 1.2),
        lamella_contrast=uniform(0.07, 0.28),
        austenite=Lattice(
            uniform(0.55, 1.1), uniform(0, 0.06), uniform(0.2, 1.2), uniform(0.02, 0.3), uniform(1, 2)
        ),
        austenite_form="grains" if duplex else "films" if rng.random() < 0.45 else "islands",
        austenite_related_share=uniform(0, 0.9),
        austenite_points=ferrite_points * uniform(0.3, 1) + 3 if duplex else zoom * uniform(2.5, 8),
    )


def _random_laths(rng: np.random.Generator, zoom: float) -> tuple[Laths, Laths]:
    """Martensite is darker, finer and more distorted than the bainite of the same steel."""
    uniform = rng.uniform
    block_points = zoom * _log_uniform(rng, 2.8, 9)
    bainite_block_points = block_points * uniform(1.1, 2.2)
    lattice = Lattice(
        brightness=uniform(0.68, 0.93),
        mottle=uniform(0.015, 0.08),
        bend_deg=_log_uniform(rng, 0.2, 1.5),
        kinks_deg=uniform(0.06, 0.26),
        noise_gain=uniform(1.1, 1.65),
    )
    bainite = Laths(
        lattice,
        block_points=bainite_block_points,
        lath_points=min(max(bainite_block_points * uniform(0.3, 1), 2.2), 14),
        block_aspect=_log_uniform(rng, 2.5, 12),
        lath_turn_deg=uniform(0.25, 1.1),
        lath_contrast=uniform(0.005, 0.05),
        sub_block_share=uniform(0, 0.4),
        one_bain_group_share=_sometimes(rng, 0.3, uniform(0, 0.8)),
    )
    # Tempering takes most of that difference away.
    hardness = _sometimes(rng, 0.15, uniform(0.25, 0.8), 1.0)
    martensite = Laths(
        Lattice(
            brightness=lattice.brightness * uniform(0.58, 0.86) ** hardness,
            mottle=uniform(0.02, 0.12),
            bend_deg=_log_uniform(rng, 0.25, 1.9),
            kinks_deg=lattice.kinks_deg + uniform(0.1, 0.5) * hardness,
            noise_gain=lattice.noise_gain * uniform(1.25, 2.1) ** hardness,
        ),
        block_points=block_points,
        lath_points=max(block_points * uniform(0.2, 0.8), 1.4),
        block_aspect=_log_uniform(rng, 2.5, 12),
        lath_turn_deg=bainite.lath_turn_deg + uniform(0.1, 1.7),
        lath_contrast=uniform(0.02, 0.12),
        sub_block_share=uniform(0, 0.5),
        coarse_share=_sometimes(rng, 0.45, uniform(0.03, 0.45)),
    )
    return bainite, martensite


def random_instrument(rng: np.random.Generator) -> Instrument:
    uniform = rng.uniform
    poor_polish = rng.random() < 0.07
    return Instrument(
        step_um=float(f"{_log_uniform(rng, 0.05, 3):.2g}"),
        hexagonal=bool(rng.random() < 0.3),
        gain=None if rng.random() < 0.12 else uniform(110, 200),
        contrast=_log_uniform(rng, 0.35, 2.0),
        shading=uniform(0, 0.08),
        orientation_contrast=_sometimes(rng, 0.15, uniform(0.08, 0.15), uniform(0.01, 0.08)),
        quality_noise=_log_uniform(rng, 0.005, 0.25 if poor_polish else 0.09),
        boundary_darkening=uniform(0.06, 0.55),
        blur_points=_sometimes(rng, 0.5, uniform(0.3, 1)),
        angular_noise_deg=uniform(0.2, 1.4)
        if poor_polish
        else _sometimes(rng, 0.1, uniform(0.35, 0.65), uniform(0.06, 0.38)),
        noise_follows_quality=uniform(0.2, 1.3),
        lost_below=uniform(0.1, 0.42),
        lost_anywhere=uniform(0, 0.45) if poor_polish else _log_uniform(rng, 0.0003, 0.05),
        lost_martensite=_sometimes(rng, 0.18, uniform(0.1, 0.8)),
        lost_patch_points=_sometimes(rng, 0.65, _log_uniform(rng, 2, 60)),
        misindexed_share=_sometimes(rng, 0.2, uniform(0.5, 1), uniform(0, 0.2)),
        zero_where_lost=bool(rng.random() < 0.06),
        scratches_per_100_points=_sometimes(rng, 0.4, uniform(0, 1.5)),
        lost_on_boundaries=_sometimes(rng, 0.35, uniform(0.05, 0.55)),
        lost_boundary_patchiness=_sometimes(rng, 0.5, uniform(0.2, 1)),
        lost_darkening=_sometimes(rng, 0.55, uniform(0.1, 0.8)),
        lost_in_poor_grains=_sometimes(rng, 0.2, uniform(0.05, 0.5)),
        false_austenite=_sometimes(rng, 0.12, uniform(0.02, 0.25)),
        blotches=_sometimes(rng, 0.3, uniform(0.02, 0.12)),
        blotch_points=_log_uniform(rng, 2, 40),
        saturated_share=_sometimes(rng, 0.07, uniform(0.05, 0.8)),
        dirt_share=_sometimes(rng, 0.12, _log_uniform(rng, 0.003, 0.08)),
        dirt_points=_log_uniform(rng, 2, 25),
        mount_share=_sometimes(rng, 0.04, uniform(0.02, 0.2)),
        dirt_brightness=uniform(0.03, 0.2),
        clean_up_passes=int(_sometimes(rng, 0.25, int(rng.integers(1, 9)))),
    )
