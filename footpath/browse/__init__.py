"""The browser of `footpath browse`: the system's own, in a profile that is set up for the proxy at every start.

`chromium` and `firefox` each have `find` and `prepare`. Nothing outside the profile is changed.
"""
