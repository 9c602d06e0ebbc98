"""The sparse model: a few products of bits, grown as in GMDH, that show the building blocks."""
