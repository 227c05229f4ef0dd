"""Everything too heavy for the web process, as runs on Celery workers."""
