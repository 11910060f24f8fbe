"""The native operators, one to a file: schema, autograd and torch twin. Internal."""
