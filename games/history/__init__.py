"""The history of rooms and runs: searching, sharing, exporting, importing and deleting them."""
