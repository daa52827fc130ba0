"""Finding the events that a page announces.

`outline` walks the page once. `marked` reads the events that it marks up; failing those, `prose` weighs each date of
the main text. `dates` and `clock` read the page's `language`, and `placing` settles what a date leaves open or says
why it cannot. `finder` is the way in.
"""
