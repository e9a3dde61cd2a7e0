"""Running hostile code. Everything here needs only the standard library, so that it works on a bare GPU host."""
