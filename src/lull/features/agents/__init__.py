"""The runs of coding agents, as their hooks report them."""
