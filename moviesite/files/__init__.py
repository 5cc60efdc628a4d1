"""Reading and writing tables and archives, whatever they hold."""
