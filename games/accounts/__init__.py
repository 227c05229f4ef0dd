"""Teachers, visitors with no account, and who owns what."""
