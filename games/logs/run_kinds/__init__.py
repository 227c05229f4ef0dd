"""The kinds of run that read an uploaded file."""
