from django.utils.deprecation import MiddlewareMixin


class ReplayOriginMiddleware(MiddlewareMixin):
    pass
