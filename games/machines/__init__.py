"""Real machines whose monitors send samples. The site watches them, and never changes them."""
