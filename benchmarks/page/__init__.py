"""From stored results to the generated blocks of docs/performance.md."""
