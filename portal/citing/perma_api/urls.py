from django.urls import re_path

from portal.citing.perma_api import archives, folders
from portal.citing.perma_api.protocol import endpoint

ID = "(?P<id>[0-9]{1,15})"
CODE = "(?P<code>[^/]+)"
INSIDE = "folders/(?P<parent>[0-9]{1,15})"

link_list = endpoint(get=archives.archives, post=archives.make_archive)
one_link = endpoint(get=archives.archive, patch=archives.change_archive, delete=archives.delete_archive)
folder_list = endpoint(get=folders.folders, post=folders.make)

ROUTES = {
    "user": ("user", endpoint(get=folders.user)),
    "archives": ("archives", link_list),
    "batches": ("archives/batches", endpoint(get=archives.batches, post=archives.make_batch)),
    "batch": (f"archives/batches/{ID}", endpoint(get=archives.batch)),
    "archive": (f"archives/{CODE}", one_link),
    "download": (f"archives/{CODE}/download", endpoint(get=archives.download)),
    "public-archives": ("public/archives", endpoint(get=archives.public_archives, public=True)),
    "public-archive": (f"public/archives/{CODE}", endpoint(get=archives.public_archive, public=True)),
    "public-download": (f"public/archives/{CODE}/download", endpoint(get=archives.download, public=True)),
    "jobs": ("capture_jobs", endpoint(get=archives.capture_jobs)),
    "job": (f"capture_jobs/{CODE}", endpoint(get=archives.capture_job)),
    "folders": ("folders", folder_list),
    "folder": (f"folders/{ID}", endpoint(get=folders.folder, patch=folders.change, delete=folders.delete)),
    "folder-folders": (f"{INSIDE}/folders", folder_list),
    "move-folder": (f"{INSIDE}/folders/{ID}", endpoint(put=folders.move)),
    "folder-archives": (f"{INSIDE}/archives", link_list),
    "move-archive": (f"{INSIDE}/archives/{CODE}", endpoint(put=archives.move_archive)),
    "organizations": ("organizations", endpoint(get=folders.organisations)),
    "organization": (f"organizations/{ID}", endpoint(get=folders.organisation)),
}

# Perma takes each address with a closing slash or without, and its older clients put "user/" first.
urlpatterns = [re_path(f"^(?:user/)?{route}/?$", view, name=f"perma-{name}") for name, (route, view) in ROUTES.items()]
