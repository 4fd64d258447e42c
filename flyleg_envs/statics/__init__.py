"""The torques that a motion demands, and the least activations that give them."""
