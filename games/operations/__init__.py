"""Running, watching and backing up an installation, embedded or not."""
