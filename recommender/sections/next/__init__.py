"""The `next` section: related pages, shortcuts and a next step, as one list."""
