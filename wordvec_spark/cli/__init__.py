"""The `wordvec` command. Modules here import little until a command runs, to start fast."""
