"""What the settings read: environment variables, the data folder and logging."""
