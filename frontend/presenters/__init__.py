"""What templates and scripts are given to show, in the reader's language."""
