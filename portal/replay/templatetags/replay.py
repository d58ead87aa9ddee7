"""`{{ capture|replay_path }}` and `{{ url|timeline_path }}`."""

from django import template

from portal.replay import addresses

register = template.Library()
register.filter("replay_path", addresses.replay_path)
register.filter("timeline_path", addresses.timeline_path)
register.filter("timemap_path", addresses.timemap_path)
