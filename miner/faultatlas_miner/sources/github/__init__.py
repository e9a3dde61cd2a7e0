"""Issues from GitHub: the client that the bot shares, and the sync."""
