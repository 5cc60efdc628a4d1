"""A club's evenings: who is coming, the vote on the film, and what the room thought."""
