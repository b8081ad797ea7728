"""What every layer uses: sparse rows, strings, saved state, argument checks, running blocks."""
