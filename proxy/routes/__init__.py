"""The answers under /_footpath/, one to a file. docs/http.md describes them."""
