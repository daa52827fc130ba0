"""The `calendar` section: the site's `program` of coming events, each visitor's choice of them, and `ics` files."""
