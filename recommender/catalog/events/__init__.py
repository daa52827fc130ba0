"""Finding the events that a page announces.

`finder` is the way in, and reads the events that a page marks up. Failing those, `prose` scores each date in the
`lines` of its main content. `dates` and `clock` parse dates and times in the page's `language`, and `resolving` fills
in a missing year or the order of day and month, or says why it cannot.
"""
