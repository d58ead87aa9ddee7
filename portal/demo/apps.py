from django.apps import AppConfig


class DemoApp(AppConfig):
    name = "portal.demo"
    label = "portal_demo"
