class InputError(Exception):
    """Something that a person supplied cannot be used. The message names the cause and is shown to them as it is."""
