"""The graph neural network, and the policy that it defines."""
