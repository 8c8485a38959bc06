"""The output folder: immutable tables, manifests that name them, and the live pointer."""
