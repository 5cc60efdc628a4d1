from moviesite.settings import *  # noqa: F403
