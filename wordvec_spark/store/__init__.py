"""The output folder: immutable tables, manifests that name them, and one pointer to the live one."""
