"""Statistical analyses of trails.

Each takes a `source.TrailSet`, which comes from lists, from a file (`trails_file`) or from the view log (`stored`),
and which `topics` can coarsen. Each returns plain data, and turns that into a `report.Report`, which the terminal and
`page` draw. NumPy is the only heavy import on the way from a file to `order`, so that the command starts quickly.
"""
