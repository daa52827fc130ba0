"""The answers under /_footpath/, by subject. docs/http.md describes them."""
