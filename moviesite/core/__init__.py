"""What every layer shares: errors, file locks, background jobs and the base of commands."""
