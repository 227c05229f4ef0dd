"""The simulated Spark cluster, and the schedulers that people have designed for it."""
