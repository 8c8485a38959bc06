"""Which stages to run, skip and publish."""
