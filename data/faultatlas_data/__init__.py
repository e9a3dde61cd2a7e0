"""Resources only: profiles, bundled repros and the demo sample."""
