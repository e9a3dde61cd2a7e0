"""Issues in, parsed failures stored."""
