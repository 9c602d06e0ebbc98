"""A synthetic table of clay samples, shaped like the one in the robust design paper."""

import numpy as np
lazy import pandas as pd


def synthetic_clay(n_rows: int = 80, seed: int | None = 0) -> pd.DataFrame:
    """Generated, not measured: never design a foundation with it.

    The inputs are the SPT number `N`, the effective overburden `stress` (kPa), the water content
    `w` and the liquid and plastic limits `LL` and `PL` (%). The target, last, is the undrained
    shear strength `Su` (kPa). Strength follows stress, plasticity and a hidden overconsolidation
    ratio; stiff clays are drier, and take more blows, the more so if they are plastic.
    """
    rng = np.random.default_rng(seed)
    stress = rng.uniform(20, 300, n_rows)
    plastic = rng.normal(22, 3, n_rows).clip(14, 32)
    plasticity = (rng.lognormal(np.log(22), 0.45, n_rows) * plastic / 22).clip(8, 60)
    overconsolidation = np.exp(rng.uniform(0, 1.8, n_rows))
    strength = (0.11 + 0.0037 * plasticity) * stress * overconsolidation**0.8
    liquidity = (1.25 - 0.24 * np.log(strength) + rng.normal(0, 0.07, n_rows)).clip(-0.2, 0.9)
    blows = (strength / 20) ** 1.4 * (plasticity / 22) ** 0.3 * 2 * rng.lognormal(0, 0.1, n_rows)
    return pd.DataFrame(
        {
            "N": np.maximum(blows.round(), 1),
            "stress": stress.round(),
            "w": (plastic + liquidity * plasticity).round(1),
            "LL": (plastic + plasticity).round(),
            "PL": plastic.round(),
            "Su": (strength * rng.lognormal(0, 0.05, n_rows)).round(1),
        }
    )
