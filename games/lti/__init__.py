"""LTI 1.3: Server Commons as a tool in Canvas, Moodle or another platform."""
