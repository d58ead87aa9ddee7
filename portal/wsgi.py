import os

from django.core.wsgi import get_wsgi_application

from search.meaning.web_process import never_load_here

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "portal.settings")
application = get_wsgi_application()
never_load_here()
