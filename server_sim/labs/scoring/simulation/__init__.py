"""The simulated cluster, its scheduler, and the scheduler's scores."""
