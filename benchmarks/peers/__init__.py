"""What other libraries do for the same job, each in the fastest fair form that we know."""
