"""The service: settings, storage, background runs and the command line. Internal."""
