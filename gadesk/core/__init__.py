"""What every other layer builds on: specs, errors, random streams, the jit decorators and discovery."""
