"""Finds what to fix on a site. Each kind of fault is one module, whose findings have the most visitors first.

Evidence is counted in visitors, never in views, so that one eager person cannot make a finding.
"""
