"""Forms filled in and sent as a browser does it, with their hidden fields and the CSRF check."""

from urllib.parse import urljoin

from django.test import Client
from lxml import html


def browser(user=None):
    client = Client(enforce_csrf_checks=True, headers={"Origin": "http://testserver", "Accept": "text/html"})
    if user:
        client.force_login(user)
    return client


class Tab:
    """A page that stays open while others change things. `field` picks the form that has a field of that name."""

    def __init__(self, client, address, field=None):
        self.client, self.field = client, field
        self.show(client.get(address, follow=True))

    def show(self, response):
        self.response, self.page = response, html.fromstring(response.text)
        self.address = f"{response.request['PATH_INFO']}?{response.request.get('QUERY_STRING', '')}".rstrip("?")
        return self

    @property
    def form(self):
        posting = [form for form in self.page.forms if form.method == "POST"]
        return next((form for form in posting if self.field in form.inputs), posting[0])

    @property
    def values(self):
        values = {}
        for name, value in self.form.form_values():
            values.setdefault(name, []).append(value.removeprefix("\n"))
        return values

    @property
    def text(self):
        return " ".join(self.page.text_content().split())

    def post(self, **typed):
        """Send the form and return the answer. The tab stays as it is, as after Back. None unticks a box."""
        data = {name: value for name, value in (self.values | typed).items() if value is not None}
        return self.client.post(urljoin(self.address, self.form.get("action", "")), data, follow=True)

    def send(self, **typed):
        """Send the form, and show the page that follows."""
        return self.show(self.post(**typed))
