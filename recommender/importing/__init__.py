"""Imports access logs, tables and exports as views.

`formats` recognises a file and reads it in chunks of named fields. `filtering` keeps the page views of the site by
people, and replaces addresses by pseudonyms. They wait in `staging` until every file has been read, so that a
refusal changes nothing. Then `behaviour` drops the requests of scripts and robots, and what is new goes into
blocks. `job` runs these steps.

Viewing times and Back steps are not stored. `estimates` works them out when blocks are read, so they do not depend
on how a log was cut into files, nor on which imports were undone.
"""
