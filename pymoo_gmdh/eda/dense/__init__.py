"""The dense model: a Gaussian process on the variables' values, which learns from few strings."""
