from django.urls import include, path

AREAS = (
    "accounts", "reading", "access", "replay", "citing", "catalogue", "extraction", "udc", "studies", "survey",
    "operations",
)  # fmt: skip

urlpatterns = [path("", include(f"portal.{area}.urls")) for area in AREAS]
