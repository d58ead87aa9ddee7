"""Template filters for replay paths, such as `{{ capture|replay_path }}`."""

from django import template

from portal.replay import paths

register = template.Library()
register.filter("replay_path", paths.replay_path)
register.filter("timeline_path", paths.timeline_path)
register.filter("timemap_path", paths.timemap_path)
