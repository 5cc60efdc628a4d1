from moviesite.accounts.middleware import Handler


def require_sign_in_if_closed(get_response: Handler) -> Handler:
    return get_response
