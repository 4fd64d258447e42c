"""The leg's motor units and proprioceptors, as an action stage and as senses."""
