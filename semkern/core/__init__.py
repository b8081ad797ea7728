"""What every layer uses: sparse rows, string tables, argument checks and running blocks."""
