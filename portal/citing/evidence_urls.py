from django.urls import path, re_path

from portal.citing.views import evidence

urlpatterns = [
    path("evidence", evidence.evidence, name="evidence"),
    path("evidence/keys.json", evidence.keys, name="signing-keys"),
    path("p/<str:code>/certificate.pdf", evidence.certificate, name="link-certificate"),
    re_path(r"^p/(?P<code>[^/]+)/download\.(?P<extension>warc\.gz|wacz)$", evidence.download, name="link-download"),
]
