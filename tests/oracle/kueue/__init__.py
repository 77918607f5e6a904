"""Random cases for Kueue, and their recordings."""
