"""Ready-made benchmark problems. All are minimised, so a score to maximise is negated."""

from .additive import NK, Ising, MaxSat, OneMax, Trap
from .binary import BinaryProblem, Shuffled
from .biobjective import LeadingOnesTrailingZeros, TrapInverseTrap
from .clay import synthetic_clay
from .dejong import DeJongF2, DeJongF3, DeJongF4
from .nested import HIFF, LeadingOnes

__all__ = [
    "HIFF",
    "NK",
    "BinaryProblem",
    "DeJongF2",
    "DeJongF3",
    "DeJongF4",
    "Ising",
    "LeadingOnes",
    "LeadingOnesTrailingZeros",
    "MaxSat",
    "OneMax",
    "Shuffled",
    "Trap",
    "TrapInverseTrap",
    "synthetic_clay",
]
