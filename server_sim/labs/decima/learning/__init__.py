"""Training the network, by imitation and then by policy gradients."""
