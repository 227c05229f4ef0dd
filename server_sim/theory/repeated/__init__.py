"""Games that are played again and again, where a threat can uphold cooperation."""
