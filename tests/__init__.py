"""A regular package, so that no installed one of this name shadows it in a subprocess."""
