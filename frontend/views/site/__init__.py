"""The pages around the product: home, accounts, language and status."""
