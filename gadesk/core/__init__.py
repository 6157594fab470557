"""What every other layer builds on: specs, contracts, pictures, random streams and the jit decorator."""
