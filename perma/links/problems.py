"""Why a link holds no copy of the page that was asked for."""

from django.utils.translation import gettext as _

from perma.models import Link


def problem_of(link: Link) -> str:
    """Return the cause in words, or an empty string for a good link."""
    if link.state != Link.State.DONE:
        return link.reason
    if (link.http_status or 0) < 400:
        return _("The address is dead: the site answers with its home page or “not found”.") if link.dead else ""
    if link.is_dead:
        return _("The address is dead: the site has no such page (%(status)d).") % {"status": link.http_status}
    return _("The site answered with the error %(status)d, not with the page.") % {"status": link.http_status}
