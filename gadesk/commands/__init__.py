"""What the `gadesk` command does, a file for each of its subcommands."""
