"""Infrastructure that every app uses, and that knows none of them."""
