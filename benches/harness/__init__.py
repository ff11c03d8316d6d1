"""Measures `sim` against its peers and its targets."""
