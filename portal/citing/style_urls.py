from django.urls import path

from portal.citing.views import styles

urlpatterns = [
    path("citation-styles", styles.citation_styles, name="citation-styles"),
    path("citation-styles/change", styles.change, name="change-citation-styles"),
]
