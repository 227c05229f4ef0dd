"""The settings and scripts that give a real server a rule."""
