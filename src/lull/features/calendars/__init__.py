"""Calendars: ICS files and feeds, CalDAV and Google, each read into the same events."""
