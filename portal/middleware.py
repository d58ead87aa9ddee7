from django.utils.deprecation import MiddlewareMixin


class PortalMiddleware(MiddlewareMixin):
    pass
