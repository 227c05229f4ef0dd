"""Programs that make parts of the manual. `make reference` and `make screenshots` run them."""
